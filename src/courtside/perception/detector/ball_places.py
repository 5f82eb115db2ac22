"""From the spotter's grid to places, and from places to the judge's patches. All in pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from courtside.perception.detector.grid import STRIDE
from courtside.video.picture import zoomed

PATCH = 48
"""The side of what the judge sees: about three balls, so that a head comes with its shoulders."""

TYPICAL_DIAMETER_PIXELS, MAX_PATCH_SCALE = 15.0, 1.3
SPOTTER_STRIDE = 16
"""The sides of the spotter's picture are multiples of this."""


class Places(NamedTuple):
    centres: np.ndarray
    diameters: np.ndarray
    scores: np.ndarray


def padded(picture: np.ndarray, multiple: int = SPOTTER_STRIDE) -> np.ndarray:
    """With black below and to the right."""
    height, width = picture.shape[:2]
    return cv2.copyMakeBorder(
        picture, 0, -height % multiple, 0, -width % multiple, cv2.BORDER_CONSTANT
    )


def read_places(
    heat: np.ndarray, offsets: np.ndarray, count: int, typical: float = TYPICAL_DIAMETER_PIXELS
) -> Places:
    """The highest peaks of (rows, columns) probabilities, with their (3, rows, columns) offsets."""
    rows, columns = np.nonzero(heat == cv2.dilate(heat, np.ones((3, 3), np.uint8)))
    best = np.argsort(-heat[rows, columns], kind="stable")[:count]
    rows, columns = rows[best], columns[best]
    raw = offsets[:, rows, columns].T
    centres = (np.column_stack([columns, rows]) + 0.5 + raw[:, :2].clip(-1, 1)) * STRIDE
    diameters = typical * np.exp(raw[:, 2].clip(-2, 2))
    return Places(centres, diameters, heat[rows, columns])


def patch_scale(diameter: float) -> float:
    """What brings a ball to its typical size. A tiny one gains nothing by being blown up."""
    return min(TYPICAL_DIAMETER_PIXELS / diameter, MAX_PATCH_SCALE)


def cut_patches(picture: np.ndarray, places: Places, count: int) -> np.ndarray:
    """(count * PATCH, PATCH, channels). Patches beyond the places are black, as is all outside."""
    strip = np.zeros((count, PATCH, PATCH, picture.shape[2]), np.uint8)
    for patch, centre, diameter in zip(strip, places.centres, places.diameters, strict=False):
        scale = patch_scale(diameter)
        patch[:] = zoomed(picture, scale, PATCH / 2 - scale * centre, (PATCH, PATCH))
    return strip.reshape(count * PATCH, PATCH, -1)
