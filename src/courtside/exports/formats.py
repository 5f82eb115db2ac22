"""What `courtside export` writes, by the ending of the file's name."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from courtside.exports.highlights import write_highlights
from courtside.exports.selection import Selection
from courtside.exports.sportscode import timeline_files, write_timelines
from courtside.exports.table import write_table


class Format(NamedTuple):
    write: Callable[[Path, Selection], None]
    files: Callable[[Path, Selection], Iterable[Path]] = lambda path, _: [path]


FORMATS = {
    ".csv": Format(write_table),
    ".xml": Format(write_timelines, timeline_files),
    ".mp4": Format(write_highlights, lambda path, _: [path, path.with_suffix(".srt")]),
}
