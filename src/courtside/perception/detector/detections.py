"""From a backend's boxes to the record of one sample."""

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections
from courtside.perception.interfaces import Boxes
from courtside.perception.tracking.kits import kit_colours

MAX_BOXES = {(Kind.PLAYER, Kind.REFEREE): 20, (Kind.BALL,): 10, (Kind.RIM,): 2}


def record_detections(picture: np.ndarray, detected: Boxes) -> Detections:
    indices = [np.flatnonzero(np.isin(detected.kinds, kinds))[:n] for kinds, n in MAX_BOXES.items()]
    kept = detected.only(np.concatenate(indices))

    def padded(values: np.ndarray) -> np.ndarray:
        empty = np.zeros((sum(MAX_BOXES.values()) - len(values), *values.shape[1:]))
        return np.concatenate([values, empty], dtype=np.float32)

    kits = kit_colours(picture, kept.boxes_xyxy)
    return Detections(*map(padded, (kept.boxes_xyxy, kept.kinds, kept.scores, kits)))
