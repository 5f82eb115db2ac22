"""From a backend's boxes to the record of one sample."""

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections
from courtside.perception.interfaces import Boxes
from courtside.perception.kits import kit_colours

ROOM = {(Kind.PLAYER, Kind.REFEREE): 20, (Kind.BALL,): 10, (Kind.RIM,): 2}
"""How many boxes of each kind a sample keeps."""


def record_detections(picture: np.ndarray, found: Boxes) -> Detections:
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
