"""Video and its background -> `flow.h5`: dense flow, without the camera's motion."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import InstanceOf

from courtside.cache.labels import MapClass
from courtside.cache.parts import Parts
from courtside.cache.records import CameraMotion, ClassMap, Detections, FlowField
from courtside.cache.store import Cache, Header, Row
from courtside.perception.backends import load_flow_estimator
from courtside.perception.detector.class_map import LONGEST_SIDE
from courtside.perception.geometry import body_heights, cell_centres
from courtside.perception.interfaces import with_neighbours
from courtside.perception.motion import camera
from courtside.perception.motion.blobs import Neighbour, find_motion_blobs, soften
from courtside.perception.motion.flow import velocities
from courtside.perception.motion.pairs import first_needed
from courtside.settings.perception import FlowSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work, tapped
from courtside.threads import in_threads
from courtside.video.picture import fit
from courtside.video.reader import SampledVideo

FIELD_STEP = 1 / 1024
"""The field is rounded to this many picture sizes a second: below its noise, and it packs well."""

BLOB_SECONDS = 0.1
"""Motion blobs are sought against frames this much earlier and later, with the ball elsewhere."""


class _Sample(NamedTuple):
    softened: np.ndarray
    people: np.ndarray
    body: float
    camera_shot: int
    time: float
    motion: CameraMotion
    field: FlowField


@PictureStage
def flow(
    video: Path,
    frames: Path,
    detections: Path,
    output: Path,
    settings: FlowSettings = FlowSettings(),
    compute: Compute = Compute(),
) -> Work:
    cache = Cache(detections)

    def detected(first: int) -> Iterator[Any]:
        return zip(cache.samples(Detections, first), cache.samples(ClassMap, first), strict=True)

    return _plan(SampledVideo(video, frames), cache.header, detected, output, settings, compute)


def flow_during(
    segmenting: InstanceOf[Work], output: Path, settings: FlowSettings, compute: Compute, **_: Any
) -> tuple[Work, Work]:
    """The work of both stages, for one pass. Flow reads the detections as they are made.

    The detector must make its own map. Which team is which does not matter here.
    """
    leader, rows = tapped(segmenting)
    work = _plan(leader.source, leader.parts.header, rows, output, settings, compute)
    # Rows that nobody reads would pile up.
    return leader if work.parts.done < len(work.parts.time) else segmenting, work


flow.during = flow_during


def _plan(
    source: SampledVideo,
    detections: Header,
    detected: Callable[[int], Iterator[Any]],
    output: Path,
    settings: FlowSettings,
    compute: Compute,
) -> Work:
    """`detected` gives each sample's detections and map, from a sample on."""
    estimator, index = load_flow_estimator(settings, compute), source.index
    cells = fit(source.header.width, source.header.height, LONGEST_SIDE)
    step = max(round(BLOB_SECONDS * source.header.fps), 1)

    def first_sample(row: int) -> int:
        """A row rests on the sample `step` earlier, and that one on the frame before its own."""
        return first_needed(index, max(row - step, 0))

    def prepare(given: tuple[Any, tuple[Detections, ClassMap], int]) -> _Sample:
        (picture, velocity), (boxes, classes), sample = given
        likeliest = classes.class_map.argmax(-1)
        return _Sample(
            soften(picture),
            (likeliest == MapClass.TEAM_0) | (likeliest == MapClass.TEAM_1),
            float(body_heights(boxes)),
            index.shot[sample],
            index.source_time[sample],
            *_separate(picture, velocity, likeliest == MapClass.BACKGROUND, settings),
        )

    def rows(pictures: Iterator[np.ndarray], row: int) -> Iterator[Row]:
        first = first_sample(row)
        moving = velocities(pictures, index[first:], estimator, cells, compute.threads)
        given = zip(moving, detected(first), range(first, len(index)), strict=True)
        around = with_neighbours(in_threads(prepare, given, compute.threads), step)
        return in_threads(_with_blobs, islice(around, row - first, None), compute.threads)

    header = derive(source.header, "flow", settings=settings)
    return Work(
        source,
        Parts(
            output,
            header,
            source.time,
            [source.header.settings, detections.settings, compute.precision],
        ),
        lambda row: source.view(settings.size, first_sample(row)),
        rows,
        {"backend": str(estimator)},
        compute.threads,
    )


def _with_blobs(around: tuple[_Sample | None, _Sample, _Sample | None]) -> Row:
    (before, now, after), neighbours = around, []
    if before and after and before.camera_shot == after.camera_shot:
        neighbours = [
            Neighbour(before.softened, before.motion.camera_affine * (before.time - now.time)),
            Neighbour(after.softened, now.motion.camera_affine * (after.time - now.time)),
        ]
    return now.motion, now.field, find_motion_blobs(now.softened, neighbours, now.body, now.people)


def _separate(
    picture: np.ndarray, velocity: np.ndarray, background: np.ndarray, settings: FlowSettings
) -> tuple[CameraMotion, FlowField]:
    rows, columns = background.shape
    if settings.camera == "mean":
        affine = camera.mean_motion(velocity, background)
    else:
        affine = camera.robust_motion(
            velocity, background, camera.textured_cells(picture, rows, columns)
        )
    middle = (
        cell_centres(rows, columns)[background].mean(0) if background.any() else np.full(2, 0.5)
    )
    field = np.rint(camera.compensate(velocity, affine) / FIELD_STEP) * FIELD_STEP
    return CameraMotion(camera.camera_velocity(affine, middle), affine), FlowField(field)
