"""How much video a file holds, by its header and without decoding it."""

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
        stream, whole, limit = decoder.stream, decoder.stated_seconds, limits.HOURS * 3600
        # Browsers' recordings state no length, and a clock that restarts can claim a day.
        by_frames = stream.frames * decoder.frame_length
        if not whole or min(whole, end or whole) - start > limit > by_frames:
            whole = sum(decoder.frame_length for _ in decoder.packets())
            if decoder.read_until and not decoder.is_streamed:
                whole = decoder.read_until - decoder.start_time
        density = stream.width * stream.height / decoder.frame_length / HD_PIXELS_A_SECOND
    if (seconds := max(min(whole, end or whole) - start, 0)) > limit:
        cause = f"it lasts {seconds / 3600:.1f} hours, and the limit is {limits.HOURS}"
        raise BrokenVideo(path, f"{cause}. Take a part of it with `start` and `end`")
    return Length(seconds, density)


def stated_rate(path: Path) -> float:
    """Frames a second. Of a video whose rate varies, that of its busy stretches."""
    with Decoder(path) as decoder:
        return max(1 / decoder.frame_length, float(decoder.stream.base_rate or 0))
