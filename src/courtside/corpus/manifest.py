"""`videos.tsv`: the videos that count in this run, and what is wrong with each."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from courtside.corpus.annotations import read_annotations
from courtside.files import FORMULA_STARTS, atomic


@dataclass(frozen=True)
class VideoRow:
    id: str
    path: str
    """Relative to the `videos` folder, or the place of its imported features."""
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
            table.writerow(
                f"./{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
                for cell in astuple(row)
            )


def read_manifest(path: Path) -> list[VideoRow]:
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, "excel-tab")
    cells = ([cell.removeprefix("./") for cell in row] for row in rows)
    return [
        VideoRow(video, name, float(duration), *state) for video, name, duration, *state in cells
    ]


def usable_durations(path: Path, only: Sequence[Path] | None = None) -> dict[str, float]:
    """Of the videos that can be read. `only` narrows them to those in some annotation files."""
    wanted = {video for file in only or () for video in read_annotations(file)}
    rows = (row for row in read_manifest(path) if row.usable)
    return {row.id: row.duration for row in rows if not only or row.id in wanted}


def imported_fingerprint(video: str, duration: float) -> str:
    """With no video to hash, its name and length tell it apart, whatever its features are."""
    return f"{video.removeprefix('v_')}, {duration:.0f} s"
