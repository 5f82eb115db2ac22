"""Every video's captions -> one file in ActivityNet's submission format."""

from collections.abc import Sequence
from pathlib import Path

from courtside.corpus.captions import read_captions
from courtside.corpus.manifest import usable_durations
from courtside.corpus.predictions import write_predictions


def predictions(
    videos: Path, captions: Path, output: Path, only: Sequence[Path] | None = None
) -> None:
    """Only the videos in the manifest count: captions of removed ones may still be on disk."""
    usable = usable_durations(videos, only)
    write_predictions(
        output, {name: read_captions(captions / f"{name}.json").events for name in usable}
    )
