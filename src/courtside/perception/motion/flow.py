"""Optical flow, for each sample of a video."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

import cv2
import numpy as np

from courtside.cache.records import Frames
from courtside.perception.interfaces import FlowEstimator, batches
from courtside.perception.motion.pairs import FramePair, frame_pairs
from courtside.threads import in_threads


class DisFlow:
    """Dense inverse search (Kroeger et al. 2016), from OpenCV."""

    batch_size = 1

    def __init__(self, preset: str) -> None:
        self._preset, self._local = preset, threading.local()

    def __str__(self) -> str:
        return f"dis {self._preset}, opencv {cv2.__version__}"

    def estimate(
        self, firsts: Sequence[np.ndarray], seconds: Sequence[np.ndarray]
    ) -> list[np.ndarray]:
        # It tunes itself to a picture's size for good, and holds buffers, so it is not shared.
        local = self._local
        if getattr(local, "shape", None) != firsts[0].shape:
            local.shape, local.dis = firsts[0].shape, _create(self._preset)
        grey = partial(cv2.cvtColor, code=cv2.COLOR_RGB2GRAY)
        pairs = zip(map(grey, firsts), map(grey, seconds), strict=True)
        return [local.dis.calc(*pair, None) for pair in pairs]


def _create(preset: str) -> cv2.DISOpticalFlow:
    """`lean` is ours, and costs as much as OpenCV's `fast`.

    That one stops at a quarter of the picture's size, and misjudges a slow pan by up to 7%.
    """
    if preset != "lean":
        return cv2.DISOpticalFlow.create(getattr(cv2, f"DISOPTICAL_FLOW_PRESET_{preset.upper()}"))
    dis = _create("fast")
    dis.setFinestScale(1)
    dis.setPatchStride(6)
    dis.setVariationalRefinementIterations(0)
    return dis


def velocities(
    pictures: Iterable[np.ndarray],
    index: Frames,
    estimator: FlowEstimator,
    cells: tuple[int, int],
    threads: int = 1,
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each sample's picture, and its mean velocity in (columns, rows) `cells`, in fractions/s."""

    def measure(batch: list[FramePair]) -> list[tuple[np.ndarray, np.ndarray]]:
        firsts = [frame.picture for frame in batch if frame.neighbour is not None]
        seconds = [frame.neighbour for frame in batch if frame.neighbour is not None]
        shifts, results = iter(estimator.estimate(firsts, seconds) if firsts else []), []
        for picture, samples, neighbour, interval in batch:
            if neighbour is None:
                velocity = np.zeros((*cells[::-1], 2), np.float32)
            else:
                scale = (np.array(picture.shape[1::-1]) * interval).astype(np.float32)
                velocity = cv2.resize(next(shifts), cells, interpolation=cv2.INTER_AREA) / scale
            results += [(picture, velocity)] * samples
        return results

    frames = batches(frame_pairs(pictures, index), estimator.batch_size)
    return chain.from_iterable(in_threads(measure, frames, threads))
