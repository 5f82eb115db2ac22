"""Distant players, as in a view of the whole hall. At the usual sizes, half of them are missed."""

from typing import NamedTuple

import numpy as np

from courtside.perception.geometry import sizes
from courtside.perception.interfaces import Boxes
from courtside.perception.tracking.kits import is_confident_person

MAX_DISTANT_HEIGHT = 0.095
"""In longer sides of the picture. A broadcast's players have 0.13, and seldom under 0.11."""
DISTANT_SIZE, DISTANT_PEOPLE_SIZE = 1440, 1280
ROOM_ABOVE_HEIGHTS, ROOM_BELOW_HEIGHTS = 1.2, 0.8
"""For those who were missed, for their running and the camera's, and for the hoop."""


class Band(NamedTuple):
    """Rows of a picture, in fractions."""

    top: float
    bottom: float


def usual_height(detected: Boxes, aspect: float) -> float:
    """Of the people, in longer sides of the picture. NaN if there are none."""
    heights = sizes(_people(detected))[:, 1] / max(aspect, 1)
    return float(np.median(heights)) if len(heights) else np.nan


def distant_band(detected: Boxes, aspect: float) -> Band | None:
    """Where people stand, if they are distant. The rest is mostly roof, stands and bare floor."""
    if not (height := usual_height(detected, aspect)) <= MAX_DISTANT_HEIGHT:
        return None
    people, body = _people(detected), height * max(aspect, 1)
    top, bottom = people[:, 1].min(), people[:, 3].max()
    return Band(max(top - ROOM_ABOVE_HEIGHTS * body, 0), min(bottom + ROOM_BELOW_HEIGHTS * body, 1))


def _people(detected: Boxes) -> np.ndarray:
    return detected.boxes_xyxy[is_confident_person(detected.kinds, detected.scores)]
