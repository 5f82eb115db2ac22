"""`videos.tsv`: the videos that count in this run, and what is wrong with each."""

import csv
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from courtside.files import atomic

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class VideoRow:
    id: str
    path: str
    """Relative to the `videos` folder."""
    duration: float
    status: str
    problem: str

    @property
    def usable(self) -> bool:
        return self.status != "broken"


def write_manifest(path: Path, rows: Iterable[VideoRow]) -> None:
    with (
        atomic(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        table = csv.writer(file, "excel-tab", lineterminator="\n")
        table.writerow(column.name for column in fields(VideoRow))
        for row in rows:
            # With ./ before it, a name such as =SUM(A1).mp4 is the same path and no formula.
            shown = f"./{row.path}" if row.path.startswith(FORMULA_STARTS) else row.path
            table.writerow([row.id, shown, *astuple(row)[2:]])


def read_manifest(path: Path) -> list[VideoRow]:
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, "excel-tab")
    return [
        VideoRow(video, name.removeprefix("./"), float(duration), status, problem)
        for video, name, duration, status, problem in rows
    ]
