"""Every video's `frames.h5` -> `videos.tsv`."""

from pathlib import Path

from courtside.cache.store import Cache
from courtside.corpus.inventory import Inventory
from courtside.corpus.manifest import VideoRow, write_manifest
from courtside.errors import CourtsideError


def manifest(features: Path, output: Path) -> None:
    """`features` holds a folder of caches for each video of the inventory beside `output`."""
    rows = []
    for video, name in Inventory.read(output.parent).names.items():
        # A second run, which the lock then refused, may have listed a new video.
        if (frames := features / video / "frames.h5").exists():
            header = Cache(frames).header
            duration = round(header.duration, 3)
            rows.append(VideoRow(video, name, duration, header.status, header.problem))
    if not any(row.usable for row in rows):
        causes = "".join(f"\n  {row.path}: {row.problem}." for row in rows)
        raise CourtsideError(f"No video can be read.{causes}")
    write_manifest(output, rows)
