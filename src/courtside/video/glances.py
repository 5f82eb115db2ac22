"""A few pictures from all over a video, for the price of as many key frames."""

from collections.abc import Iterator

import numpy as np

from courtside.video.bars import without_bars
from courtside.video.decoder import Decoder
from courtside.video.picture import PictureMaker
from courtside.video.reader import SampledVideo


def glances(source: SampledVideo, count: int, longest: int) -> Iterator[np.ndarray]:
    """The key frames before evenly spaced times. There may be fewer, as in a damaged file."""
    header, maker = source.header, PictureMaker(*source.size(longest))
    times = header.start + header.duration * (np.arange(count) + 0.5) / count
    with Decoder(source.path) as decoder:
        for frame in decoder.key_frames(decoder.start_time + times):
            yield maker.undistorted(without_bars(frame, header.bars))
