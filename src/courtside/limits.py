"""What is refused at once, because no real input is so large and trying it would take hours."""

from pathlib import Path

from courtside.errors import CourtsideError

LONGEST_SIDE = 8192
"""Pixels. 8K video has 7,680."""
HOURS = 12
VIDEO_BYTES = 2 * 10**12
ANNOTATION_BYTES = 250 * 10**6
"""Unpacked. ActivityNet's training file has 4 MB."""


def check_annotation_size(path: Path, size: int) -> None:
    if size > ANNOTATION_BYTES:
        raise CourtsideError(
            f"{path}: it holds {size / 1e6:,.0f} MB, and annotations are limited to "
            f"{ANNOTATION_BYTES / 1e6:.0f} MB a file. Is it the right one?"
        )
