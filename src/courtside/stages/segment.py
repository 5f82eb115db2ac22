"""Video -> `detections.h5`: boxes, kit colours and the four-class map."""

from functools import partial
from pathlib import Path

import numpy as np

from courtside.cache.parts import Parts, provenance_of
from courtside.cache.records import ClassMap, Detections
from courtside.cache.store import Row, write_cache
from courtside.perception.backends import load_detector
from courtside.perception.detector.class_map import (
    LONGEST_SIDE,
    align_teams,
    as_bytes,
    paint_class_map,
)
from courtside.perception.detector.distance import DISTANT_SIZE
from courtside.perception.detector.video_search import VideoSearch, record_key
from courtside.perception.interfaces import NO_BOXES
from courtside.perception.tracking.kits import Teams, confident_kits
from courtside.settings.perception import SegmentSettings
from courtside.settings.section import Compute
from courtside.stages.framing import is_distant
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.stages.stretches import Stretches
from courtside.video.picture import fit
from courtside.video.reader import SampledVideo


@PictureStage
def segment(
    video: Path,
    frames: Path,
    output: Path,
    settings: SegmentSettings = SegmentSettings(),
    compute: Compute = Compute(),
    breaks: Path | None = None,
) -> Work:
    source, detector = SampledVideo(video, frames, breaks), load_detector(settings, compute)
    grid = fit(source.header.width, source.header.height, LONGEST_SIDE)
    distant = settings.backend == "court" and is_distant(source, compute)
    size = max(settings.size, DISTANT_SIZE) if distant else settings.size
    fps, interval = source.header.fps, settings.key_interval
    search = partial(
        VideoSearch, detector, fps=fps, interval=interval, grid=grid, is_distant=distant
    )
    stretches = Stretches(
        source,
        size,
        lambda index, row: search(index).first_sample(row),
        lambda index, pictures, row: search(index).rows(pictures, row, compute.threads),
        record_key(np.zeros((1, 1, 3), np.uint8), NO_BOXES, grid),
    )
    header = derive(source.header, "segment", settings=settings)
    return Work(
        source,
        Parts(output, header, source.time, [frames, breaks, compute.precision], packed=False),
        stretches.view,
        stretches.rows,
        {"backend": str(detector), "size": str(size)},
        compute.threads,
        finish=_order_teams,
    )


def _order_teams(parts: Parts) -> None:
    """Which team is which is known only once all the kits have been seen."""
    caches, origins = parts.caches(), set()
    teams = Teams.of_kits(np.vstack([confident_kits(part.read(Detections)) for part in caches]))

    def ordered(detections: Detections, classes: ClassMap) -> Row:
        class_map = classes.class_map
        origins.add("segmented" if class_map.any() else "painted")
        if class_map.any():
            return detections, ClassMap(align_teams(class_map, detections, teams))
        return detections, ClassMap(
            as_bytes(paint_class_map(detections, teams, *class_map.shape[:2]))
        )

    with write_cache(parts.output, parts.header, parts.time) as cache:
        for part in caches:
            cache.stream(map(ordered, part.samples(Detections), part.samples(ClassMap)))
        origin = "segmented" if "segmented" in origins else "painted"
        cache.note(**provenance_of(caches), class_map=origin)
    parts.discard()
