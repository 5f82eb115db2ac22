"""Every video's captions -> one file in ActivityNet's submission format."""

from pathlib import Path

from courtside.corpus.captions import read_captions
from courtside.corpus.manifest import read_manifest
from courtside.corpus.predictions import write_predictions


def predictions(videos: Path, captions: Path, output: Path) -> None:
    """Only the videos in the manifest count: captions of removed ones may still be on disk."""
    usable = [row.id for row in read_manifest(videos) if row.usable]
    write_predictions(
        output, {name: read_captions(captions / f"{name}.json").events for name in usable}
    )
