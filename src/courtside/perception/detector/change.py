"""What has moved: a fourth channel for the ball's networks.

In a small stream, a ball is a smudge among heads and logos. Unlike most of them, it differs from
what was at its place a moment before, and from what is there a moment after.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from courtside.cache.records import Frames
from courtside.perception.interfaces import with_neighbours
from courtside.threads import in_threads

UNKNOWN, STILL = 0, 40
"""The channel in a picture that has no neighbours, and where nothing has moved."""
LEVELS = np.rint(STILL + (255 - STILL) * np.sqrt(np.arange(256) / 128).clip(max=1)).astype(np.uint8)
"""The channel for each difference in grey levels."""
NEIGHBOUR_SECONDS, MAX_NEIGHBOUR_SECONDS = 0.1, 0.25
ON_SCREEN_WEIGHT = 3
"""A scoreboard moves against the arena whenever the camera pans, but not on the screen."""
GRID_POINTS, MIN_FOLLOWED_POINTS = (10, 6), 8
STILL_PIXELS = 0.1


class Glimpse(NamedTuple):
    """A picture as it is compared with its neighbours."""

    picture: np.ndarray
    half: np.ndarray
    grey_quarter: np.ndarray

    @classmethod
    def of(cls, picture: np.ndarray) -> "Glimpse":
        half = cv2.pyrDown(picture)
        return cls(picture, half, cv2.pyrDown(cv2.cvtColor(half, cv2.COLOR_RGB2GRAY)))


class Moment(NamedTuple):
    now: Glimpse
    neighbours: Sequence[Glimpse]

    @property
    def picture(self) -> np.ndarray:
        return self.now.picture

    @property
    def aspect(self) -> float:
        return self.picture.shape[1] / len(self.picture)

    def change(self) -> np.ndarray | None:
        """At half the picture's size: how much each pixel differs from all of its neighbours."""
        if not self.neighbours:
            return None
        on_screen = [difference(self.now.half, other.half) for other in self.neighbours]
        in_arena = (
            as_it_is
            if (aligned := _aligned(other, self.now)) is None
            else difference(self.now.half, aligned)
            for other, as_it_is in zip(self.neighbours, on_screen, strict=True)
        )
        weighted = cv2.convertScaleAbs(reduce(cv2.max, on_screen), alpha=ON_SCREEN_WEIGHT)
        return cv2.LUT(reduce(cv2.min, in_arena, weighted), LEVELS)


def neighbour_step(fps: float) -> int:
    return max(round(NEIGHBOUR_SECONDS * fps), 1)


def moments(
    pictures: Iterable[np.ndarray], first: int, index: Frames, fps: float, threads: int = 1
) -> Iterator[Moment]:
    """A video's pictures, from the sample `first` on -> each with its neighbours."""
    step, shown = neighbour_step(fps), index.source_time

    def is_a_neighbour(sample: int, other: int) -> bool:
        seconds = abs(shown[other] - shown[sample])
        return index.shot[other] == index.shot[sample] and 0 < seconds <= MAX_NEIGHBOUR_SECONDS

    glimpses = with_neighbours(in_threads(Glimpse.of, pictures, threads), step)
    for sample, (before, now, after) in enumerate(glimpses, first):
        others = (sample - step, before), (sample + step, after)
        yield Moment(now, [seen for at, seen in others if seen and is_a_neighbour(sample, at)])


def difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(cv2.absdiff(first, second), cv2.COLOR_RGB2GRAY)


def with_change(picture: np.ndarray, change: np.ndarray | None) -> np.ndarray:
    """(height, width, 4) bytes."""
    pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)
    if change is None:
        pixels[..., 3] = UNKNOWN
    else:
        cv2.insertChannel(cv2.resize(change, picture.shape[1::-1]), pixels, 3)
    return pixels


def _aligned(other: Glimpse, now: Glimpse) -> np.ndarray | None:
    """The other's picture, as the camera would have seen it now. None if it is not seen to move."""
    axes = ((np.arange(count) + 0.5) / count for count in GRID_POINTS)
    grid = np.dstack(np.meshgrid(*axes)).reshape(-1, 2) * now.grey_quarter.shape[::-1]
    points = grid.astype(np.float32)
    moved, followed, _ = cv2.calcOpticalFlowPyrLK(
        now.grey_quarter, other.grey_quarter, points, points.copy(), winSize=(13, 13), maxLevel=2
    )
    kept = followed[:, 0] > 0
    if kept.sum() < MIN_FOLLOWED_POINTS:
        return None
    matrix, _ = cv2.estimateAffinePartial2D(
        2 * points[kept], 2 * moved[kept], ransacReprojThreshold=0.6, maxIters=100
    )
    corner = [*now.half.shape[1::-1], 1]
    if matrix is None or (np.abs(matrix - np.eye(2, 3)) @ corner).max() < STILL_PIXELS:
        return None
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        other.half, matrix, now.half.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
    )
