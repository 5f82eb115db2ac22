"""Video and its background -> `flow.h5`: the camera's motion, and all other motion without it."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat, tee
from pathlib import Path

import cv2
import numpy as np

from courtside.cache.labels import MapClass
from courtside.cache.records import CameraMotion, ClassMap, Detections, FlowField, Frames, Specks
from courtside.cache.store import Cache, write_cache
from courtside.perception import camera
from courtside.perception.backends import load_flow_estimator
from courtside.perception.flow import velocities
from courtside.perception.geometry import body_heights, cell_centres
from courtside.perception.specks import Neighbour, find_specks, soften
from courtside.settings.perception import FlowSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.video.reader import SampledVideo

FIELD_STEP = 1 / 1024
"""The field is rounded to this many picture sizes a second: below its noise, and it packs well."""

SPECK_SECONDS = 0.1
"""Specks are sought against the frames this much earlier and later, when the ball is elsewhere."""


def flow(
    video: Path,
    frames: Path,
    detections: Path,
    output: Path,
    settings: FlowSettings = FlowSettings(),
    compute: Compute = Compute(),
) -> None:
    source, estimator = SampledVideo(video, frames), load_flow_estimator(settings, compute)
    moving = velocities(source.pictures(settings.size, compute.threads), source.index, estimator)
    found = Cache(detections)
    separated = (
        (
            soften(picture),
            classes.class_map,
            *_separate(picture, velocity, classes.class_map, settings),
        )
        for (picture, velocity), classes in zip(moving, found.samples(ClassMap), strict=True)
    )
    step = max(round(SPECK_SECONDS * source.header.fps), 1)
    with write_cache(
        output, derive(source.header, "flow", settings=settings), source.time
    ) as cache:
        cache.stream(_with_specks(separated, found.samples(Detections), source.index, step))
        cache.note(backend=str(estimator))


def _with_specks(
    separated: Iterable[tuple[np.ndarray, np.ndarray, CameraMotion, FlowField]],
    detections: Iterable[Detections],
    index: Frames,
    step: int,
) -> Iterator[tuple[CameraMotion, FlowField, Specks]]:
    earlier, current, later = tee(separated, 3)
    befores = chain(repeat(None, step), earlier)
    afters = chain(islice(later, step, None), repeat(None))
    samples = zip(current, detections, befores, afters, strict=False)
    for n, ((picture, class_map, motion, field), found, before, after) in enumerate(samples):
        neighbours = []
        if before and after and index.shot[n - step] == index.shot[n + step]:
            back, ahead = index.source_time[[n - step, n + step]] - index.source_time[n]
            neighbours = [
                Neighbour(before[0], before[2].camera_affine * back),
                Neighbour(after[0], motion.camera_affine * ahead),
            ]
        people = np.isin(class_map.argmax(-1), (MapClass.TEAM_0, MapClass.TEAM_1))
        yield motion, field, find_specks(picture, neighbours, float(body_heights(found)), people)


def _separate(
    picture: np.ndarray, velocity: np.ndarray, class_map: np.ndarray, settings: FlowSettings
) -> tuple[CameraMotion, FlowField]:
    background = class_map.argmax(-1) == MapClass.BACKGROUND
    rows, columns = background.shape
    velocity = cv2.resize(velocity, (columns, rows), interpolation=cv2.INTER_AREA)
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
