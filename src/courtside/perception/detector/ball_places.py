"""From the spotter's grid to places, and from places to the judge's patches. All in pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from courtside.perception.detector.grid import STRIDE

PATCH = 48
"""The side of what the judge sees: about three balls, so that a head comes with its shoulders."""

TYPICAL_DIAMETER_PIXELS = 15.0


class Places(NamedTuple):
    centres: np.ndarray
    diameters: np.ndarray
    scores: np.ndarray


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


def cut_patches(picture: np.ndarray, centres: np.ndarray, count: int) -> np.ndarray:
    """(count * PATCH, PATCH, 3). Patches beyond the centres are black, as is all off the edge."""
    strip = np.zeros((count, PATCH, PATCH, 3), np.uint8)
    for patch, centre in zip(strip, centres, strict=False):
        left, top = np.rint(centre - PATCH / 2).astype(int)
        seen = picture[max(top, 0) : max(top + PATCH, 0), max(left, 0) : max(left + PATCH, 0)]
        patch[max(-top, 0) :, max(-left, 0) :][: len(seen), : seen.shape[1]] = seen
    return strip.reshape(-1, PATCH, 3)
