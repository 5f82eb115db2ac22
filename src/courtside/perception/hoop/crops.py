"""The hoop close up: a steady view at the source's resolution and frame rate."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from courtside.video.picture import zoomed

FPS = 30
SIDE, RING_PIXELS = 64, 16
CENTRE = np.array([32.0, 29.0])
"""The ring's place, with room for a bounce above it and for a fall below the net."""
MARGIN = 16
"""A crop is first cut with this much more on each side, for steadying."""
STEADY_SECONDS = 0.5
"""Over longer than this, the view follows the rim as it was found, and not the picture."""
MIN_CORNERS = 8
STILL_LEVELS = 0.5
"""Two crops that differ by less on average have not shifted."""
CHANGE_CELL, MIN_CHANGE_LEVELS = 4, 12
"""A square of half a ball's width has changed if it differs by so much on average."""


def cut(picture: np.ndarray, ring: np.ndarray) -> np.ndarray:
    """The crop with its margin, round a ring's x, y and width in pixels."""
    scale, side = RING_PIXELS / ring[2], SIDE + 2 * MARGIN
    # Shrinking in one step would skip the pixels of a thin net. OpenCV is quick only at halving.
    if scale < 1 / 3 and min(picture.shape[:2]) > side:
        reach, size = int(0.6 * side / scale), np.array(picture.shape[1::-1])
        left, top = (ring[:2].astype(int) - reach).clip(0, size - 2)
        part = picture[top : top + 2 * reach, left : left + 2 * reach]
        half = cv2.resize(part, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return cut(half, (ring - [left, top, 0]) / 2)
    factor = 2 if scale < 2 / 3 else 1
    shift = factor * (CENTRE + MARGIN - ring[:2] * scale)
    large = zoomed(picture, factor * scale, shift, (factor * side,) * 2, cv2.BORDER_REPLICATE)
    return cv2.resize(large, (side, side), interpolation=cv2.INTER_AREA)


def bounds(rings: np.ndarray) -> np.ndarray:
    """The box round all that `cut` reads for these rings, in pixels."""
    reach = (SIDE + 2 * MARGIN - CENTRE.min() - MARGIN + 2) / RING_PIXELS * rings[:, 2:]
    return np.r_[(rings[:, :2] - reach).min(0), (rings[:, :2] + reach).max(0)]


def steadied(crops: Sequence[np.ndarray]) -> np.ndarray:
    """(frames, SIDE, SIDE, 3), without the shake of the camera or of the rim's estimate."""
    greys = [cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) for crop in crops]
    path = np.cumsum([np.zeros(2), *map(_shift, greys[:-1], greys[1:])], 0)
    shake = path - gaussian_filter1d(path, STEADY_SECONDS * FPS, axis=0, mode="nearest")
    middles = shake.clip(-MARGIN, MARGIN) + MARGIN + (SIDE - 1) / 2
    return np.array(
        [
            cv2.getRectSubPix(c, (SIDE, SIDE), at)
            for c, at in zip(crops, middles.tolist(), strict=True)
        ]
    )


def _shift(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The median over corners, so that the ball and the net have no say."""
    if cv2.norm(before, after, cv2.NORM_L1) < STILL_LEVELS * before.size:
        return np.zeros(2)
    corners = cv2.goodFeaturesToTrack(before, 40, 0.02, 6)
    if corners is None:
        return np.zeros(2)
    tracked, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, corners, corners.copy(), winSize=(11, 11), maxLevel=2
    )
    steps = (tracked - corners)[found == 1]
    return np.median(steps, 0) if len(steps) >= MIN_CORNERS else np.zeros(2)


def has_changed(crops: np.ndarray) -> np.ndarray:
    """For each steady crop, whether anything in it differs from the one before."""
    earlier, cells_across = np.concatenate([crops[:1], crops[:-1]]), SIDE // CHANGE_CELL
    steps = cv2.absdiff(crops.reshape(-1, SIDE, 3), earlier.reshape(-1, SIDE, 3))
    size = cells_across, cells_across * len(crops)
    cells = cv2.resize(steps, size, interpolation=cv2.INTER_AREA)
    return cells.reshape(len(crops), -1).max(1) > MIN_CHANGE_LEVELS


def moved(crops: np.ndarray, across: float, down: float, scale: float) -> np.ndarray:
    """Steady crops, as they would be had the ring been found elsewhere or at another width."""
    matrix = np.column_stack([scale * np.eye(2), (1 - scale) * (CENTRE - 0.5) + (across, down)])
    return warped(crops, matrix)


def warped(crops: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return np.array(
        [cv2.warpAffine(c, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE) for c in crops]
    )


def with_motion(crops: np.ndarray) -> np.ndarray:
    """(frames, SIDE, SIDE, 7) bytes: colour, its difference from the background, and its change."""
    frames = np.arange(len(crops))
    # Reflected at the ends, where repeating a frame would make its ball the background.
    padded = np.pad(frames, 10, "reflect")
    a, b, c, d, e = (crops[padded[frames + lag]] for lag in (0, 5, 10, 15, 20))
    low = np.maximum(np.minimum(a, b), np.minimum(d, e))
    high = np.minimum(np.maximum(a, b), np.maximum(d, e))
    median = np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), c))
    flat, background, earlier = (
        values.reshape(-1, SIDE, 3) for values in (crops, median, crops[padded[frames + 9]])
    )
    difference = cv2.addWeighted(flat, 1, background, -1, 128)
    change = cv2.cvtColor(cv2.absdiff(flat, earlier), cv2.COLOR_RGB2GRAY)
    return cv2.merge([flat, difference, change]).reshape(-1, SIDE, SIDE, 7)
