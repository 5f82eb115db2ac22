"""Optical flow, for each sample of a video."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from courtside.cache.records import Frames
from courtside.perception.interfaces import FlowEstimator


class DisFlow:
    """Dense inverse search (Kroeger et al. 2016), from OpenCV."""

    def __init__(self, preset: str) -> None:
        self._preset = preset
        self._dis = cv2.DISOpticalFlow.create(
            getattr(cv2, f"DISOPTICAL_FLOW_PRESET_{preset.upper()}")
        )

    def __str__(self) -> str:
        return f"dis {self._preset}, opencv {cv2.__version__}"

    def estimate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (first, second)]
        return self._dis.calc(*greys, None)  # type: ignore[call-overload]


def velocities(
    pictures: Iterable[np.ndarray], index: Frames, estimator: FlowEstimator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each sample's picture, and the (height, width, 2) velocity of its pixels in fractions/s.

    A frame is compared with the next one of its shot; a shot's last frame with the one before it.
    """
    _, firsts, repeats = np.unique(index.source_frame, return_index=True, return_counts=True)
    frames, wanted = index[firsts], set(firsts.tolist())
    distinct = (picture for sample, picture in enumerate(pictures) if sample in wanted)
    before, current = None, next(distinct, None)
    for number, count in enumerate(repeats):
        assert current is not None
        after = next(distinct, None)
        velocity = np.zeros((*current.shape[:2], 2), np.float32)
        for other, picture in ((number + 1, after), (number - 1, before)):
            if picture is not None and frames.shot[other] == frames.shot[number]:
                seconds = frames.source_time[other] - frames.source_time[number]
                scale = (np.array(current.shape[1::-1]) * seconds).astype(np.float32)
                velocity = estimator.estimate(current, picture) / scale
                break
        yield from [(current, velocity)] * count
        before, current = current, after
