"""Distant players, as in a view of the whole hall. At the usual sizes, half of them are missed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from courtside.cache.labels import Kind
from courtside.perception.detector.boxes import joined
from courtside.perception.geometry import sizes
from courtside.perception.interfaces import Boxes
from courtside.perception.tracking.kits import is_confident_person

MAX_DISTANT_HEIGHT = 0.095
"""In longer sides of the picture. A broadcast's players have 0.13, and seldom under 0.11."""
DISTANT_SIZE, DISTANT_PEOPLE_SIZE = 1440, 1280
BAND_ROOM_HEIGHTS = np.array([np.inf, 1.2, np.inf, 0.8])
"""To the left, above, to the right and below: for those who were missed, and for the hoop."""
RUNNING_ROOM_HEIGHTS = np.array([1.5, 0.7, 1.5, 0.5])
MIN_RIM_CONFIDENCE = 0.3


class Area(NamedTuple):
    """Of a picture, in fractions."""

    left: float
    top: float
    right: float
    bottom: float


def usual_height(detected: Boxes, aspect: float) -> float:
    """Of the people, in longer sides of the picture. NaN if there are none."""
    heights = sizes(_people(detected))[:, 1] / max(aspect, 1)
    return float(np.median(heights)) if len(heights) else np.nan


def distant_band(rough: Boxes, aspect: float) -> Area | None:
    """The rows in which people stand, if they are distant. The rest is roof, stands and floor."""
    if not (height := usual_height(rough, aspect)) <= MAX_DISTANT_HEIGHT:
        return None
    return _around(_people(rough), BAND_ROOM_HEIGHTS * height, aspect)


def area_between(looks: Sequence[Boxes], aspect: float) -> Area | None:
    """Where the people and rims of these close looks can be in the time between them."""
    if not looks or np.isnan(height := usual_height(seen := joined(*looks), aspect)):
        return None
    rims = seen.boxes_xyxy[(seen.kinds == Kind.RIM) & (seen.scores >= MIN_RIM_CONFIDENCE)]
    return _around(np.vstack([_people(seen), rims]), RUNNING_ROOM_HEIGHTS * height, aspect)


def _around(boxes: np.ndarray, room: np.ndarray, aspect: float) -> Area:
    """`room` is in longer sides of the picture."""
    margins = room * max(aspect, 1) / [-aspect, -1, aspect, 1]
    return Area(*(np.r_[boxes[:, :2].min(0), boxes[:, 2:].max(0)] + margins).clip(0, 1).tolist())


def _people(detected: Boxes) -> np.ndarray:
    return detected.boxes_xyxy[is_confident_person(detected.kinds, detected.scores)]
