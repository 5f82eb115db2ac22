"""Finding camera cuts: sudden changes of the whole picture that last, and dissolves."""

from collections import deque

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from courtside.video.dissolves import DissolveFinder

THUMBNAIL_SIZE = 48, 28
FLASH_FRAMES = 2
"""A change that is undone within this many frames is a photographer's flash."""

WINDOW_FRAMES = 6
MIN_RATIO_TO_CALMER, MIN_RATIO_TO_BUSIER = 2.5, 1.4
"""How far a cut must stand above the changes on each side of it, which a fast pan makes large."""
FULL_LEVEL, MIN_SCALE = 0.3, 0.35
"""A picture that is darker on average changes by less at a cut. Its threshold falls in step,
down to this share."""


class CutFinder:
    """Takes a thumbnail of every frame, and keeps only a few numbers for each."""

    def __init__(self) -> None:
        self._recent: deque[np.ndarray] = deque(maxlen=FLASH_FRAMES + 1)
        self._step: list[float] = []
        self._lasting: list[float] = []
        self._level: list[float] = []
        self._dissolves = DissolveFinder()

    def add(self, thumbnail: np.ndarray) -> None:
        full_scale = 255 * thumbnail.size
        changes = [cv2.norm(thumbnail, before, cv2.NORM_L1) / full_scale for before in self._recent]
        self._step.append(changes[-1] if changes else 0.0)
        self._lasting.append(self._step[-1])
        self._level.append(cv2.norm(thumbnail, cv2.NORM_L1) / full_scale)
        # A likeness between any frame before a boundary and any frame after it clears it.
        for back, change in enumerate(reversed(changes), 1):
            self._lasting[-back:] = [min(value, change) for value in self._lasting[-back:]]
        self._recent.append(thumbnail)
        self._dissolves.add(thumbnail)

    def camera_shots(self, threshold: float, share: float = 1.0) -> np.ndarray:
        """For each frame, the number of cuts up to it. `share` of the picture is no black bar."""
        windows = sliding_window_view(np.pad(self._step, WINDOW_FRAMES), 2 * WINDOW_FRAMES + 1)
        sides = np.percentile([windows[:, :WINDOW_FRAMES], windows[:, -WINDOW_FRAMES:]], 70, axis=2)
        usual = np.maximum(MIN_RATIO_TO_CALMER * sides.min(0), MIN_RATIO_TO_BUSIER * sides.max(0))
        brighter = np.maximum(self._level, np.roll(self._level, 1))
        least = threshold * share * (brighter / share / FULL_LEVEL).clip(MIN_SCALE, 1)
        is_cut = np.array(self._lasting) > np.maximum(least, usual)
        # At either end, a flash cannot be told from a cut.
        is_cut[: FLASH_FRAMES + 1] = is_cut[-FLASH_FRAMES:] = False
        return np.cumsum(self._dissolves.with_dissolves(is_cut, least))
