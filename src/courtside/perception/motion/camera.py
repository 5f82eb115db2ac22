"""Estimating the camera's motion, from a few points or from dense flow, and removing it.

A motion is a (2, 3) matrix: the background's velocity at (x, y) is `affine @ (x, y, 1)`.
"""

import cv2
import numpy as np

from courtside.perception.geometry import cell_centres

MIN_POINTS = 12
MAX_POINTS = 1500
MIN_GRADIENT = 1.5
"""Where grey levels change by less than this from pixel to pixel, flow is a guess."""

MAX_RESIDUAL = 0.015
"""Background points follow the camera to within this many picture sizes a second."""

GRID_STEP_PIXELS, WINDOW_PIXELS, PYRAMID_LEVELS = 26, 15, 3
MIN_CORNER_STRENGTH = 1e-3
"""Points on a bare floor or along a single line could be anywhere."""


def sparse_motion(grey: np.ndarray, other: np.ndarray, seconds: float) -> np.ndarray:
    """From a grid of points. Corners would be easier to follow, but crowd onto the scoreboard."""
    size = np.array(grey.shape[::-1])
    points = cell_centres(*(size[::-1] // GRID_STEP_PIXELS).clip(1)).reshape(-1, 2)
    pixels = (points * size - 0.5).astype(np.float32)
    moved, followed, _ = cv2.calcOpticalFlowPyrLK(
        grey,
        other,
        pixels,
        pixels.copy(),
        winSize=(WINDOW_PIXELS, WINDOW_PIXELS),
        maxLevel=PYRAMID_LEVELS,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.01),
        minEigThreshold=MIN_CORNER_STRENGTH,
    )
    kept = followed[:, 0] > 0
    affine = _consensus(points[kept], (moved - pixels)[kept] / size / seconds)
    return np.zeros((2, 3)) if affine is None else affine


def mean_motion(velocity: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Yu et al., Eq. 5: the mean of a (rows, columns, 2) field over the background."""
    affine = np.zeros((2, 3))
    if background.any():
        affine[:, 2] = velocity[background].mean(0)
    return affine


def robust_motion(velocity: np.ndarray, background: np.ndarray, textured: np.ndarray) -> np.ndarray:
    """The pan, zoom and roll that most of the background agrees on.

    The scoreboard does not pan, so a plain mean underestimates the camera.
    """
    usable = background & textured
    every = max(-(-usable.sum() // MAX_POINTS), 1)
    affine = _consensus(cell_centres(*usable.shape)[usable][::every], velocity[usable][::every])
    return mean_motion(velocity, background) if affine is None else affine


def _consensus(points: np.ndarray, velocities: np.ndarray) -> np.ndarray | None:
    if len(points) < MIN_POINTS:
        return None
    points, moved = np.ascontiguousarray(points), points + velocities
    fitted, _ = cv2.estimateAffine2D(
        points, moved, method=cv2.RANSAC, ransacReprojThreshold=MAX_RESIDUAL
    )
    if fitted is None:
        return None
    # RANSAC's winner rests on three points. Reweighting settles it on all that agree.
    affine, design = fitted - np.eye(2, 3), np.column_stack([points, np.ones(len(points))])
    for _ in range(5):
        residual = np.linalg.norm(design @ affine.T - (moved - points), axis=1, keepdims=True)
        weight = 1 / (1 + (residual / MAX_RESIDUAL) ** 2)
        affine = np.linalg.lstsq(design * weight, (moved - points) * weight)[0].T
    return affine


def textured_cells(picture: np.ndarray, rows: int, columns: int) -> np.ndarray:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    slope = cv2.magnitude(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)) / 8
    return cv2.resize(slope, (columns, rows), interpolation=cv2.INTER_AREA) > MIN_GRADIENT


def camera_velocity(affine: np.ndarray, points: np.ndarray) -> np.ndarray:
    """How fast the background at (..., 2) points moves."""
    return points @ affine[:, :2].T + affine[:, 2]


def compensate(velocity: np.ndarray, affine: np.ndarray) -> np.ndarray:
    return velocity - camera_velocity(affine, cell_centres(*velocity.shape[:2]))


def pan_so_far(camera_affine: np.ndarray, time: np.ndarray) -> np.ndarray:
    """(T, 2): the summed motion of the picture's centre. Taking it off lays out a panorama."""
    steps = (camera_affine[:-1] @ [0.5, 0.5, 1]) * np.diff(time)[:, None]
    return np.vstack([np.zeros(2), np.cumsum(steps, axis=0)])
