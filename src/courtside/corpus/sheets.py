"""Small CSV files whose heading names their columns, and shirt numbers as people write them."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from courtside.corpus.formats.rows import TITLE_ROWS
from courtside.errors import CourtsideError
from courtside.files import read_text, unguarded

MAX_BYTES = 20 * 10**6


@dataclass
class Sheet:
    heading: list[str]
    rows: dict[int, list[str]]
    """By line. Each is as long as the heading."""
    delimiter: str = ","
    titles: Sequence[list[str]] = ()
    """The rows above the heading."""

    def cells(self, line: int) -> dict[str, str]:
        return {_name(name): cell for name, cell in zip(self.heading, self.rows[line], strict=True)}

    @property
    def names(self) -> list[str]:
        return list(map(_name, self.heading))


def _name(heading: str) -> str:
    return heading.lower().strip(" .")


def read_sheet(path: Path, known: Collection[str]) -> Sheet:
    """The heading is the early row, and the delimiter the one, with most of the `known` names."""
    text = read_text(path, MAX_BYTES)

    def known_names(cells: Iterable[str]) -> int:
        return sum(_name(cell) in known for cell in cells)

    def best_heading(delimiter: str) -> int:
        early = (line[:9999] for line in text.split("\n", TITLE_ROWS)[:TITLE_ROWS])
        return max(known_names(next(csv.reader([line], delimiter=delimiter), ())) for line in early)

    delimiter = max(",;\t", key=best_heading)
    table = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [(table.line_num, row) for row in table]
    except csv.Error as error:
        raise CourtsideError(
            f"{path}, line {table.line_num}: its quotation marks do not pair up ({error})."
        ) from error
    tidied = (
        (n, [unguarded(cell.replace("\xa0", " ").strip()) for cell in row]) for n, row in rows
    )
    lines = {line: cells for line, cells in tidied if any(cells)}
    first = max(list(lines)[:TITLE_ROWS], key=lambda line: known_names(lines[line]), default=0)
    titles = [lines.pop(line) for line in list(lines) if line < first]
    sheet = Sheet(lines.pop(first, []), {}, delimiter, titles)
    if twice := [name for name in known if sheet.names.count(name) > 1]:
        raise CourtsideError(f"{path}: it has two columns `{twice[0]}`. Remove one.")
    for line, cells in lines.items():
        if any(cells[len(sheet.heading) :]):
            raise CourtsideError(
                f"{path}, line {line}: it has more cells than there are headings. Text with a "
                "comma in it needs quotation marks."
            )
        sheet.rows[line] = (cells + [""] * len(sheet.heading))[: len(sheet.heading)]
    return sheet


def read_number(written: str) -> str:
    """Raises `ValueError`."""
    if not (match := re.fullmatch(r"['#]? ?([0-9]{1,2})(?:[.,]0+)?", written.strip())):
        raise ValueError(f"`{written:.40}` is no shirt number, which is 00 or from 0 to 99")
    return "00" if match[1] == "00" else str(int(match[1]))
