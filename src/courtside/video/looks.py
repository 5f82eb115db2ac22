"""When to look again for what only the camera moves, such as rims and lines."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from courtside.cache import parts
from courtside.cache.timeline import runs
from courtside.video.picture import resized
from courtside.video.reader import SampledVideo, View

FIRST_LOOKS, STILL_SECONDS = 3, 3.0
"""After so many in a camera shot, a camera that stands still is looked at only this often."""
LATER_STEP = 2
"""What the first looks have found, the camera's motion carries well for so many intervals."""
THUMBNAIL_PIXELS, MIN_STILL_CORRELATION = 160, 0.7
"""Of two thumbnails' edges. Players change few of them, and a pan of one pixel changes all."""


class Chosen(NamedTuple):
    picture: np.ndarray
    repeats: int
    """The looks since the camera last moved."""


class Looks:
    def __init__(self, source: SampledVideo, interval: float) -> None:
        self._source, every = source, max(round(interval * source.header.fps), 1)
        self._number = np.full(len(source.time), -1)
        for camera_shot in runs(source.index.shot):
            numbers = self._number[camera_shot]
            numbers = numbers[min(every, len(numbers)) // 2 :: every]
            numbers[:] = range(len(numbers))
        self._number[(self._number >= FIRST_LOOKS) & (self._number % LATER_STEP > 0)] = -1
        self._number[source.is_break] = -1

    def view(self, longest: int, first: int) -> View:
        return self._source.view_of(first + np.flatnonzero(self._number[first:] >= 0), longest)

    def choose(self, pictures: Iterator[np.ndarray], first: int) -> Iterator[Chosen | None]:
        """That view's pictures -> for each sample from `first` on, one to look at or None."""
        seen, due, repeats = None, 0.0, 0
        for sample, number in enumerate(self._number[first:], first):
            # Each part starts afresh, so that it does not matter where a job begins.
            seen = None if sample % parts.ROWS == 0 else seen
            if number < 0:
                yield None
                continue
            edges = _edges(picture := next(pictures))
            is_new = seen is None or number < FIRST_LOOKS or _has_moved(seen, edges)
            if is_new or sample >= due:
                seen, due = edges, sample + STILL_SECONDS * self._source.header.fps
                repeats = 0 if is_new else repeats + 1
                yield Chosen(picture, repeats)
            else:
                yield None


def _edges(picture: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    return cv2.Laplacian(resized(grey, THUMBNAIL_PIXELS), cv2.CV_32F)


def _has_moved(before: np.ndarray, after: np.ndarray) -> bool:
    return cv2.matchTemplate(before, after, cv2.TM_CCOEFF_NORMED).item() < MIN_STILL_CORRELATION
