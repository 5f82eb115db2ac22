"""A few pictures from all over a video, for the price of as many key frames."""

from collections.abc import Iterator

import numpy as np

from courtside.video.bars import without_bars
from courtside.video.decoder import Decoder
from courtside.video.picture import PictureMaker
from courtside.video.reader import SampledVideo


def glances(
    source: SampledVideo, times: np.ndarray, longest: int
) -> Iterator[tuple[int | None, np.ndarray]]:
    """The key frames before these times, each with the next sample if that is known.

    There may be fewer, as in a damaged file.
    """
    header, maker = source.header, PictureMaker(*source.size(longest))
    with Decoder(source.path) as decoder:
        for frame in decoder.key_frames(decoder.start_time + header.start + times):
            yield source.sample_from(frame), maker.undistorted(without_bars(frame, header.bars))
