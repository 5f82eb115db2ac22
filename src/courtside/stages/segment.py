"""Video -> `detections.h5`: boxes, kit colours and the four-class map."""

from pathlib import Path

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import ClassMap, Detections
from courtside.cache.store import stack, write_cache
from courtside.perception.backends import load_detector
from courtside.perception.class_map import LONGEST_SIDE, paint_class_map
from courtside.perception.interfaces import Boxes, batches
from courtside.perception.kits import Teams, kit_colours
from courtside.settings.perception import SegmentSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.video.picture import fit
from courtside.video.reader import SampledVideo

ROOM = {(Kind.PLAYER, Kind.REFEREE): 20, (Kind.BALL,): 5, (Kind.RIM,): 2}
"""How many boxes of each kind a sample keeps."""


def segment(
    video: Path,
    frames: Path,
    output: Path,
    settings: SegmentSettings = SegmentSettings(),
    compute: Compute = Compute(),
) -> None:
    source, detector = SampledVideo(video, frames), load_detector(settings, compute)
    pictures = source.pictures(settings.size, compute.threads)
    detections = stack(
        _record(picture, found)
        for batch in batches(pictures, detector.batch_size)
        for picture, found in zip(batch, detector.detect(batch), strict=True)
    )

    # The map tells the teams apart, so it can be painted only once all the kits have been seen.
    teams = Teams.fit(detections)
    columns, rows = fit(source.header.width, source.header.height, LONGEST_SIDE)
    maps = (paint_class_map(detections[n], teams, rows, columns) for n in range(len(detections)))
    with write_cache(
        output, derive(source.header, "segment", settings=settings), source.time
    ) as cache:
        cache.extend(detections)
        cache.stream(ClassMap(np.rint(255 * chance)) for chance in maps)
        cache.note(backend=str(detector))


def _record(picture: np.ndarray, found: Boxes) -> Detections:
    kept = np.concatenate(
        [np.flatnonzero(np.isin(found.kinds, kinds))[:room] for kinds, room in ROOM.items()]
    )

    def padded(values: np.ndarray) -> np.ndarray:
        empty = np.zeros((sum(ROOM.values()) - len(kept), *values.shape[1:]))
        return np.concatenate([values, empty], dtype=np.float32)

    boxes = found.boxes_xyxy[kept]
    return Detections(
        *map(padded, (boxes, found.kinds[kept], found.scores[kept], kit_colours(picture, boxes)))
    )
