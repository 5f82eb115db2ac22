"""`corrections.csv`: a user's changes to the plays, in the columns of an export."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from courtside.corpus.formats.facts import NO_EVENT, read_action, read_outcome
from courtside.corpus.formats.times import as_seconds, check_order, read_time
from courtside.corpus.keys import printable, spellings
from courtside.corpus.sheets import Sheet, read_number, read_sheet
from courtside.errors import CourtsideError

MAX_METRES = 35
SURE_ZERO = "#0"
"""A plain 0 may be what a spreadsheet made of 00."""


def _measure(
    least: float, most: float, what: str, *, whole: bool = False
) -> Callable[[str], float]:
    def read(written: str) -> float:
        value = as_seconds(written)
        if value is None or not least <= value <= most or (whole and value % 1):
            raise ValueError(f"`{written:.40}` is not {what}")
        return int(value) if whole else value

    return read


_METRES = _measure(-5, MAX_METRES, "a place on the court in metres")
READERS: dict[str, Callable[[str], Any]] = {
    "action": read_action,
    "outcome": read_outcome,
    "team": str,
    "number": lambda written: written if written == SURE_ZERO else read_number(written),
    "player": str,
    "points": _measure(1, 3, "1, 2 or 3 points", whole=True),
    "x": _METRES,
    "y": _METRES,
    "period": _measure(1, 20, "a period's number", whole=True),
    "clock": _measure(0, 3600, "a game clock in seconds"),
}
KNOWN = ("video", "start", "end", "sentence", "key", *READERS)


@dataclass(frozen=True)
class Correction:
    line: int
    place: str
    """The file and the line, for messages."""
    video: str
    start: float
    end: float
    facts: Mapping[str, Any]
    """One for each column that the file has. None where the cell is empty."""
    sentence: str = ""
    key: str = ""
    removes: bool = False

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


def read_corrections(path: Path) -> list[Correction]:
    """There are none while the file does not exist."""
    return corrections_in(read_sheet(path, KNOWN), path) if path.exists() else []


def corrections_in(sheet: Sheet, path: Path) -> list[Correction]:
    if sheet.heading and (lacking := [name for name in KNOWN[:3] if name not in sheet.names]):
        raise CourtsideError(
            f"{path}: it has no column `{lacking[0]}`. Begin from `courtside export`."
        )
    return [_correction(sheet.cells(line), line, f"{path}, line {line}") for line in sheet.rows]


def _correction(cells: Mapping[str, str], line: int, place: str) -> Correction:
    if empty := [name for name in KNOWN[:3] if not cells[name]]:
        raise CourtsideError(f"{place}: it has no {empty[0]}. Fill it in, or delete the row.")
    start, end = (read_time(cells[name], place) for name in ("start", "end"))
    check_order(start, end, place)
    removes, facts = cells.get("action", "").lower() == NO_EVENT, {}
    for name in (name for name in READERS if name in cells and not removes):
        try:
            facts[name] = READERS[name](cells[name]) if cells[name] else None
        except ValueError as error:
            raise CourtsideError(f"{place}: {error}.") from error
    if (facts.get("x") is None) != (facts.get("y") is None):
        raise CourtsideError(f"{place}: a place needs both x and y. Fill in both, or neither.")
    sentence = " ".join(cells.get("sentence", "").split())
    return Correction(
        line, place, cells["video"], start, end, facts, sentence, cells.get("key", ""), removes
    )


def by_video(
    corrections: Iterable[Correction], names: Mapping[str, str]
) -> dict[str | None, list[Correction]]:
    """By id, and under None those of no known video. `names` has each id's path."""
    names = {video: printable(name) for video, name in names.items()}
    by_spelling: dict[str, set[str]] = {}
    for video, name in names.items():
        for spelling in {video, *spellings(name)}:
            by_spelling.setdefault(spelling, set()).add(video)
    by_spelling |= {name: {video} for video, name in names.items()}
    sorted_out: dict[str | None, list[Correction]] = {}
    for correction in corrections:
        written = unicodedata.normalize("NFC", correction.video.replace("\\", "/"))
        fitting = by_spelling.get(correction.video) or by_spelling.get(written, set())
        sorted_out.setdefault(min(fitting) if len(fitting) == 1 else None, []).append(correction)
    return sorted_out
