"""Telling the people on the court from the crowd, for detectors that box everyone."""

import cv2
import numpy as np

from courtside.perception.geometry import box_means, centres, sizes
from courtside.video.picture import fit

SMALL = 240
"""At this longer side, the court's lines are thinner than a median filter and the crowd is not."""

FLAT, DARK = 16, 50
"""Floor changes by less than FLAT from pixel to pixel. Dark stands are flat too, and are not it."""

AROUND_FEET = np.array([-0.6, -0.25, 0.6, 0.2])
"""A box about the point on which someone stands, in their heights."""

LEAST_FLOOR = 0.05
SEATED = 0.6
"""Someone shorter than this share of the taller people on the floor is sitting beside it."""


def on_court(picture: np.ndarray, boxes_xyxy: np.ndarray) -> np.ndarray:
    """(N,): who is standing with open floor round their feet."""
    height = sizes(boxes_xyxy)[:, 1]
    feet = np.column_stack([centres(boxes_xyxy)[:, 0], boxes_xyxy[:, 3]])
    reach = np.outer(height, AROUND_FEET) * np.tile([len(picture) / picture.shape[1], 1], 2)
    around = (np.tile(feet, 2) + reach).clip(0, 1)
    on_floor = box_means(_floor(picture)[..., None], around)[:, 0] > LEAST_FLOOR
    if not on_floor.any():
        return on_floor
    return on_floor & (height > SEATED * np.percentile(height[on_floor], 75))


def _floor(picture: np.ndarray) -> np.ndarray:
    size = fit(picture.shape[1], len(picture), SMALL)
    small, square = cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.ones((3, 3))
    change = cv2.morphologyEx(cv2.medianBlur(small, 5), cv2.MORPH_GRADIENT, square).max(-1)
    flat = (change < FLAT) & (small.max(-1) > DARK)
    return cv2.morphologyEx(flat.astype(np.float32), cv2.MORPH_OPEN, square)
