"""Homographies from court metres to fractions of the picture."""

import numpy as np

from courtside.basketball.court import Court
from courtside.perception.geometry import cell_centres, sizes

MIN_DEPTH = 1e-6
SOLE_SHARE = 0.04
"""A box ends at the nearer foot, so much of its height below the middle of the two."""


def homogeneous(points: np.ndarray) -> np.ndarray:
    return np.concatenate([points, np.ones_like(points[..., :1])], -1)


def transform(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(..., N, 2) points through (..., 3, 3). What is behind the camera or horizon becomes NaN."""
    rays = homogeneous(points) @ homography.swapaxes(-1, -2)
    return rays[..., :2] / np.where(rays[..., 2:] > MIN_DEPTH, rays[..., 2:], np.nan)


def on_the_floor(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points of the picture -> places on the court."""
    return transform(np.linalg.inv(homography), points)


def normalised(homography: np.ndarray) -> np.ndarray:
    """With the sign that gives what the camera sees a positive depth."""
    # Seen from above, x runs right and y down as in a picture, so nothing is mirrored.
    return homography / np.cbrt(np.linalg.det(homography))[..., None, None]


def visible_floor(homography: np.ndarray, court: Court) -> tuple[np.ndarray, np.ndarray]:
    """A grid of the picture's points that are on the court, and their places."""
    points = cell_centres(18, 32).reshape(-1, 2)
    places = on_the_floor(homography, points)
    inside = court.outside(places) == 0
    return points[inside], places[inside]


def feet_on_the_floor(homographies: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """(T, 3, 3) and (T, N, 4) -> (T, N, 2) places of the boxes' feet. NaN where uncalibrated."""
    feet = np.stack(
        [boxes[..., ::2].mean(-1), boxes[..., 3] - SOLE_SHARE * sizes(boxes)[..., 1]], -1
    )
    places = np.full(feet.shape, np.nan)
    known = homographies.any((1, 2))
    places[known] = on_the_floor(homographies[known], feet[known])
    # The feet of a box that ends at the picture's edge are below it.
    places[boxes[..., 3] > 0.99] = np.nan
    return places
