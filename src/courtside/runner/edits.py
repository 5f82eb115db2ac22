"""Keeping what users changed in the captions and the report, before a run writes over it."""

import filecmp
import shutil
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from courtside.corpus.captions import read_captions
from courtside.errors import CourtsideError
from courtside.exports.subtitles import format_subtitles
from courtside.files import atomic

SAME_JOB_SECONDS = 2
"""A job's files are dated within this of one another, on any file system."""


def keep_edits(results: Path, videos: Iterable[str], folder: Path) -> list[Path]:
    """Copy the edited files to `folder`, or to a numbered one beside it. Returns the new copies."""
    copies = []
    media = _replaced_media(results / "report/media", videos)
    for path in (*_edited_captions(results / "captions"), *media):
        numbered = (folder.with_name(f"{folder.name}-{n}") if n > 1 else folder for n in count(1))
        for copy in (candidate / path.name for candidate in numbered):
            if not copy.exists():
                with atomic(copy) as partial:
                    shutil.copy2(path, partial)
                copies.append(copy)
            if filecmp.cmp(path, copy, shallow=False):
                break
    return copies


def _replaced_media(media: Path, videos: Iterable[str]) -> Iterator[Path]:
    """One job writes a video's copy and its poster."""
    for video in videos:
        files = [path for kind in ("mp4", "jpg") if (path := media / f"{video}.{kind}").is_file()]
        dates = [path.stat().st_mtime for path in files]
        if len(files) == 1 or (files and abs(dates[0] - dates[1]) > SAME_JOB_SECONDS):
            yield from files


def _edited_captions(captions: Path) -> Iterator[Path]:
    """The subtitles are made from the JSON, so a file that disagrees with the others was edited."""
    endings = (".srt", ".vtt")
    for path in sorted({path.with_suffix(".json") for path in captions.glob("[!.]*.*")}):
        subtitles = [file for file in map(path.with_suffix, endings) if file.is_file()]
        try:
            events = read_captions(path).events
        except CourtsideError:
            yield from filter(Path.is_file, [path, *subtitles])
            continue
        changed = [
            file
            for file in subtitles
            if file.read_bytes() != format_subtitles(events, file.suffix).encode()
        ]
        yield from changed
        written = min((file.stat().st_mtime for file in subtitles), default=0)
        if changed == subtitles or path.stat().st_mtime > written + SAME_JOB_SECONDS:
            yield path
