"""How much video a file holds, by its own word and without decoding it."""

from pathlib import Path
from typing import NamedTuple

from courtside import limits
from courtside.video.decoder import BrokenVideo, Decoder

HD_PIXELS_A_SECOND = 1280 * 720 * 30


class Length(NamedTuple):
    seconds: float
    density: float
    """Its pixels a second, over those of 720p at 30 fps."""


def stated_length(path: Path, start: float = 0, end: float | None = None) -> Length:
    """Of the stretch from `start` to `end`. Raises `BrokenVideo`, past a limit too."""
    with Decoder(path) as decoder:
        codec = decoder.stream.codec_context
        # Browsers' recordings and raw streams state no length.
        whole = decoder.stated_seconds or decoder.count_packets() * decoder.frame_length
        if min(whole, end or whole) - start > limits.HOURS * 3600:
            # A clock that wraps round makes a short recording claim a day.
            whole = (decoder.stream.frames or decoder.count_packets()) * decoder.frame_length
        density = codec.width * codec.height / decoder.frame_length / HD_PIXELS_A_SECOND
    if (seconds := max(min(whole, end or whole) - start, 0)) > limits.HOURS * 3600:
        cause = f"it lasts {seconds / 3600:.1f} hours, and the limit is {limits.HOURS}"
        raise BrokenVideo(path, f"{cause}. Take a part of it with `start` and `end`")
    return Length(seconds, density)
