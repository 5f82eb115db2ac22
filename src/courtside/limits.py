"""What is refused at once, because no real input is so large and trying it would take hours."""

from pathlib import Path

from courtside.errors import CourtsideError

LONGEST_SIDE = 8192
"""Pixels. 8K video has 7,680."""
HOURS = 12
VIDEO_BYTES = 2 * 10**12
ANNOTATION_BYTES = 250 * 10**6
"""Unpacked. ActivityNet's training file has 4 MB."""
TEXT_BYTES = 1500 * 10**6
"""Predictions are the largest: a thousand captions for each of ActivityNet's validation videos."""
YAML_BYTES = 10**6
"""With its aliases written out."""
NESTING_LEVELS = 100
INTEGER_DIGITS = 100


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise CourtsideError(
            f"{path}: it unpacks to or holds over {limit / 1e6:,g} MB, the limit for such a file. "
            "Is it the right one?"
        )
