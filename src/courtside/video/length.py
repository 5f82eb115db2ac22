"""How much video a file holds, by its own word and without decoding it."""

from pathlib import Path
from typing import NamedTuple

from courtside.video.decoder import Decoder

HD_PIXELS_A_SECOND = 1280 * 720 * 30


class Length(NamedTuple):
    seconds: float
    density: float
    """Its pixels a second, over those of 720p at 30 fps."""


def stated_length(path: Path, start: float = 0, end: float | None = None) -> Length:
    """Of the stretch from `start` to `end`. Raises `BrokenVideo`."""
    with Decoder(path) as decoder:
        codec = decoder.stream.codec_context
        # Browsers' recordings and raw streams state no length.
        whole = decoder.stated_seconds or decoder.count_packets() * decoder.frame_length
        density = codec.width * codec.height / decoder.frame_length / HD_PIXELS_A_SECOND
    return Length(max(min(whole, end or whole) - start, 0), density)
