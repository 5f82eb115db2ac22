"""Black bars, as round an upright clip in a wide video. They would leave the players few pixels."""

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from courtside.video.picture import colour_matrix, orientation, upright_size
from courtside.video.window import cropped

SIDE, FRAME_STEP = 512, 10
"""One frame in so many is looked at, squeezed to this."""
MAX_BLACK_LEVEL = 20
MIN_BAR_SHARE, MAX_BAR_SHARE = 0.05, 0.4
MIN_LIT_SHARE = 0.9
"""Of what lies between bars. A dark scene with something lit in its middle has none."""


class BarFinder:
    """Takes every frame. Bars are alike on both sides, and nothing ever shows in them."""

    def __init__(self) -> None:
        self._scaler, self._count = VideoReformatter(), 0
        self._is_lit = np.zeros((SIDE, SIDE), bool)

    def add(self, frame: av.VideoFrame) -> None:
        if self._count % FRAME_STEP == 0:
            grey = self._scaler.reformat(
                frame, SIDE, SIDE, "gray", colour_matrix(frame), interpolation="POINT", threads=1
            ).to_ndarray()
            self._is_lit |= (grey.T if orientation(frame)[0] else grey) > MAX_BLACK_LEVEL
        self._count += 1

    def bars(self, width: int, height: int) -> tuple[int, int]:
        """In an upright picture of this size: the pixels of each bar at the side, and above."""
        across, down = (_margin(self._is_lit.max(axis)) for axis in (0, 1))
        if self._is_lit[down : SIDE - down, across : SIDE - across].mean() < MIN_LIT_SHARE:
            return 0, 0
        return _even(across / SIDE * width), _even(down / SIDE * height)


def without_bars(frame: av.VideoFrame, bars: tuple[int, int]) -> av.VideoFrame:
    """Of a frame from a `Decoder`."""
    if not any(bars):
        return frame
    shares = np.divide(bars, upright_size(frame))[:: -1 if orientation(frame)[0] else 1]
    left, top = map(_even, shares * (frame.width, frame.height))
    inside = cropped(frame, frame.width - 2 * left, frame.height - 2 * top, left, top)
    inside.opaque = frame.opaque
    return inside


def _margin(is_lit: np.ndarray) -> int:
    cells = int((is_lit | is_lit[::-1]).argmax())
    return cells if MIN_BAR_SHARE <= cells / SIDE <= MAX_BAR_SHARE else 0


def _even(pixels: float) -> int:
    """Colour is stored for pairs of pixels."""
    return 2 * round(pixels / 2)
