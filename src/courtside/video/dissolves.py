"""Finding dissolves: frames that are the mean of two unlike pictures, one before and one after."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

REACHES = 4, 8, 15, 30
"""In frames, from the middle of a dissolve to each of its ends."""
MAX_RESIDUAL = 0.4
"""Of the middle frame from the mean of the ends, over their difference. A pan leaves more."""
MAX_EDGE_ENERGY, MAX_EDGE_CORRELATION = 0.7, 0.5
"""Mixing halves the energy of unlike edges. A change of light leaves them alike."""


class Blend(NamedTuple):
    residual: float
    frame: int
    reach: int
    change: float
    """Between its ends, as a share of full scale."""


class DissolveFinder:
    def __init__(self) -> None:
        self._recent: deque[np.ndarray] = deque(maxlen=2 * max(REACHES) + 1)
        self._blends, self._frames = list[Blend](), 0

    def add(self, thumbnail: np.ndarray) -> None:
        self._recent.append(thumbnail)
        for reach in (reach for reach in REACHES if 2 * reach < len(self._recent)):
            first, middle = self._recent[-1 - 2 * reach], self._recent[-1 - reach]
            change = cv2.norm(first, thumbnail, cv2.NORM_L1)
            off = cv2.norm(middle, cv2.addWeighted(first, 0.5, thumbnail, 0.5, 0), cv2.NORM_L1)
            if off < MAX_RESIDUAL * change and _mixes_edges(first, middle, thumbnail):
                share = change / (255 * thumbnail.size)
                self._blends.append(Blend(off / change, self._frames - reach, reach, share))
        self._frames += 1

    def with_dissolves(self, is_cut: np.ndarray, least_change: np.ndarray) -> np.ndarray:
        """With a cut in the middle of each that has none. Both have a value for each frame."""
        is_cut = is_cut.copy()
        for _, frame, reach, change in sorted(self._blends):
            if change > least_change[frame] and not is_cut[frame - reach : frame + reach + 1].any():
                is_cut[frame] = True
        return is_cut


def _mixes_edges(*thumbnails: np.ndarray) -> bool:
    grey = np.mean(thumbnails, 3)
    edges = np.hstack([np.diff(grey, axis=axis).reshape(3, -1) for axis in (1, 2)])
    products = edges @ edges.T
    first, middle, last = products.diagonal()
    is_weaker = middle < MAX_EDGE_ENERGY * (first + last) / 2
    return bool(is_weaker and products[0, 2] <= MAX_EDGE_CORRELATION * np.sqrt(first * last))
