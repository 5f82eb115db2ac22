"""Telling videos apart by content, quickly, whatever their name and date."""

import hashlib
from pathlib import Path

PART = 64 * 1024
UNREADABLE = "unreadable"


def fingerprint(path: Path) -> str:
    """The size, and a hash of the start, middle and end."""
    digest = hashlib.sha256()
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            for start in (0, size // 2, max(size - PART, 0)):
                file.seek(start)
                digest.update(file.read(PART))
    except OSError:
        # Decoding reports the cause, and the other videos go on.
        return UNREADABLE
    return f"{size}-{digest.hexdigest()[:24]}"
