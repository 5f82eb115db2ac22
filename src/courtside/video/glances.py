"""A few pictures from all over a video, for the price of as many key frames."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import av
import numpy as np

from courtside.video.bars import without_bars
from courtside.video.decoder import Decoder
from courtside.video.picture import PictureMaker
from courtside.video.reader import SampledVideo


def glances(source: SampledVideo, count: int, longest: int) -> Iterator[np.ndarray]:
    """The key frames before evenly spaced times. There may be fewer, as in a damaged file."""
    header, key_frames = source.header, dict[int | None, av.Packet]()
    with Decoder(source.path) as decoder:
        times = header.start + header.duration * (np.arange(count) + 0.5) / count
        for time in decoder.start_time + times:
            with suppress(av.FFmpegError):
                decoder.container.seek(int(time * av.time_base))
            key_frames |= {
                p.pos: p for p in islice((p for p in decoder.packets() if p.is_keyframe), 1)
            }
        maker = PictureMaker(*source.size(longest))
        for frame in decoder.decode(key_frames.values()):
            yield maker.undistorted(without_bars(frame, header.bars))
