"""Ball-sized spots that move against the background.

In a small stream, a flying ball is a smudge that no detector knows by its looks. It still differs
from what was at its place a moment before, and from what is there a moment after.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from courtside.cache.records import MotionBlobs

MAX_BLOBS = 24
BALL_RADIUS_HEIGHTS = 0.065
MIN_RADIUS_PIXELS = 2.5
SURROUND_WEIGHT = 1.3
"""Change around a spot counts this much against it, so that whole bodies give none."""
MIN_STRENGTH = 0.25
ON_PERSON_WEIGHT = 0.3
"""Hands and shoes make blobs too. These take the places that others leave."""


class Neighbour(NamedTuple):
    picture: np.ndarray
    shift: np.ndarray
    """(2, 3): the background at (x, y) has moved by `shift @ (x, y, 1)` in this picture."""


def soften(picture: np.ndarray) -> np.ndarray:
    """Sharp edges never line up exactly, and would all count as change."""
    return cv2.GaussianBlur(picture, (5, 5), 1.0)


def find_motion_blobs(
    picture: np.ndarray, neighbours: Sequence[Neighbour], body: float, people: np.ndarray
) -> MotionBlobs:
    """Pictures are softened. `body` is in picture heights; `people` is a mask of any size."""
    blobs = np.zeros((MAX_BLOBS, 3))
    if len(neighbours) == 2:
        height, width = picture.shape[:2]
        radius = max(BALL_RADIUS_HEIGHTS * body * height, MIN_RADIUS_PIXELS)
        change = cv2.sqrt(_change(picture, neighbours).astype(np.float32))
        spots = _blurred(change, 0.6 * radius) - SURROUND_WEIGHT * _surround(change, 2.2 * radius)
        peaks = (spots == cv2.dilate(spots, np.ones((9, 9), np.uint8))) & (spots > MIN_STRENGTH)
        rows, columns = np.nonzero(peaks)
        taken = people[rows * len(people) // height, columns * people.shape[1] // width]
        strength = spots[rows, columns]
        priority = strength * np.where(taken, ON_PERSON_WEIGHT, 1)
        best = np.argsort(-priority, kind="stable")[:MAX_BLOBS]
        values = (columns + 0.5) / width, (rows + 0.5) / height, strength
        blobs[: len(best)] = np.column_stack(values)[best]
    return MotionBlobs(blobs)


def _change(picture: np.ndarray, neighbours: Sequence[Neighbour]) -> np.ndarray:
    """Grey levels by which each pixel differs from both neighbours."""
    in_arena = [_difference(picture, _aligned(neighbour)) for neighbour in neighbours]
    # A scoreboard moves against the arena whenever the camera pans, but not on the screen.
    on_screen = cv2.max(*(_difference(picture, neighbour.picture) for neighbour in neighbours))
    return cv2.min(cv2.min(*in_arena), cv2.convertScaleAbs(on_screen, alpha=3))


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(cv2.absdiff(first, second))
    return cv2.max(cv2.max(red, green), blue)


def _aligned(neighbour: Neighbour) -> np.ndarray:
    size = neighbour.picture.shape[1::-1]
    scale = np.array([*size, 1])
    matrix = (np.eye(2, 3) + neighbour.shift) * scale[:2, None] / scale
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        neighbour.picture, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def _blurred(values: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (2 * round(2.5 * sigma) + 1,) * 2, sigma)


def _surround(values: np.ndarray, sigma: float) -> np.ndarray:
    """So wide a blur loses nothing at half the size."""
    half = cv2.resize(values, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(_blurred(half, sigma / 2), values.shape[::-1])
