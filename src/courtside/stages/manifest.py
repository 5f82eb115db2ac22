"""Every video's `frames.h5` -> `videos.tsv`."""

from pathlib import Path

from courtside.cache.store import Cache
from courtside.corpus.manifest import VideoRow, write_manifest
from courtside.corpus.videos import find_videos, relative_names
from courtside.errors import CourtsideError


def manifest(videos: Path, features: Path, output: Path, only: list[str] | None = None) -> None:
    """`features` holds a folder of caches for each video. `only` narrows the ids that count."""
    names = relative_names(find_videos(videos, skip=output.parent), videos)
    rows = []
    for video in only or names:
        header = Cache(features / video / "frames.h5").header
        rows.append(
            VideoRow(video, names[video], round(header.duration, 3), header.status, header.problem)
        )
    if not any(row.usable for row in rows):
        causes = "".join(f"\n  {row.path}: {row.problem}." for row in rows)
        raise CourtsideError(f"No video can be read.{causes}")
    write_manifest(output, rows)
