"""CSV and xlsx: a row for each sentence."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import time, timedelta
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from courtside.corpus.formats import Content
from courtside.corpus.formats.columns import read_heading
from courtside.corpus.formats.times import AS_HOURS, NUMBER, check_order, read_time
from courtside.errors import CourtsideError
from courtside.files import FORMULA_STARTS, read_text
from courtside.limits import check_annotation_size

log = logging.getLogger(__name__)

Rows = list[tuple[str, list[Any]]]
"""The place and the cells of each row that is not empty."""

TITLE_ROWS = 30
NO_HEADING = "no row names the columns. Add one, such as: video, start, end, sentence"


def read_csv(path: Path) -> Content:
    text = read_text(path)
    first_lines = text.split("\n", TITLE_ROWS)[:TITLE_ROWS]
    for delimiter in ",;\t|":
        heads = (next(csv.reader([line[:9999]], delimiter=delimiter)) for line in first_lines)
        if any(read_heading(cells, f"{path}, heading") for cells in heads):
            break
    else:
        raise CourtsideError(f"{path}: {NO_HEADING}.")
    table = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return _content(_filled(table, str(path)), path.stem, {})
    except csv.Error as error:
        raise CourtsideError(
            f"{path}, line {table.line_num}: its quotation marks do not pair up ({error})."
        ) from error


def read_workbook(path: Path) -> Content:
    """Every sheet that has the columns."""
    from openpyxl import load_workbook

    content: Content = {}
    try:
        with ZipFile(path) as packed:
            check_annotation_size(path, sum(part.file_size for part in packed.infolist()))
        sheets = load_workbook(path, data_only=True).worksheets
        written = load_workbook(path).worksheets
    except (BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise CourtsideError(
            f"{path}: not an xlsx workbook, or a damaged or locked one ({error})."
        ) from error
    used = False
    for sheet, typed in zip(sheets, written, strict=True):
        place = f"{path}, sheet {sheet.title}"
        rows = _filled(_values(sheet, typed, place), place)
        if any(read_heading(cells, own) for own, cells in rows[:TITLE_ROWS]):
            content, used = (
                _content(rows, path.stem if len(sheets) == 1 else sheet.title, content),
                True,
            )
        elif rows and len(sheets) > 1:
            log.warning("%s is passed over: %s.", place, NO_HEADING)
    if not used:
        raise CourtsideError(f"{path}: {NO_HEADING}.")
    return content


def _values(sheet: Any, typed: Any, place: str) -> Iterator[list[Any]]:
    """A merged cell counts for all its rows. What cannot be trusted becomes text that says so."""
    tops = {
        (row, own.min_col): own.start_cell
        for own in sheet.merged_cells.ranges
        for row in range(own.min_row, own.max_row + 1)
    }

    def value(cell: Any) -> Any:
        cell = tops.get((cell.row, cell.column), cell)
        if cell.value is None and typed[cell.coordinate].data_type == "f" and cell.data_type == "n":
            return _Doubtful("is a formula that was never worked out. Save it from a spreadsheet.")
        if cell.data_type == "e":
            return _Doubtful(f"is the error {cell.value}.")
        if isinstance(cell.value, time | timedelta) and "s" not in cell.number_format.lower():
            return _Doubtful(f"is {cell.value}, in hours. {AS_HOURS}")
        return cell.value

    return (list(map(value, row)) for row in sheet.iter_rows(min_row=1))


class _Doubtful(str):
    """Refused if its column is one that is read."""


def _filled(table: Iterable[Sequence[Any]], place: str) -> Rows:
    def tidy(cell: Any) -> Any:
        if type(cell) is str:
            return cell.replace("\xa0", " ").strip()
        return "" if cell is None else cell

    rows = ((f"{place}, row {n}", list(map(tidy, cells))) for n, cells in enumerate(table, 1))
    return [(own, cells) for own, cells in rows if any(cell != "" for cell in cells)]


def _content(rows: Rows, default_video: str, content: Content) -> Content:
    headings = ((n, read_heading(cells, place)) for n, (place, cells) in enumerate(rows))
    first, columns = next((n, found) for n, found in headings if found)
    heading, marks = rows[first][1], set[str]()
    width = max(n for n, cell in enumerate(heading) if cell != "") + 1
    for place, cells in rows[first + 1 :]:
        row = {name: cells[n] for name, n in columns.items() if cells[n : n + 1] not in ([], [""])}
        if cells == heading:
            continue
        if any(cell != "" for cell in cells[width:]):
            raise CourtsideError(
                f"{place}: it has more cells than there are headings. A sentence or a number with "
                "a comma in it needs quotation marks."
            )
        if "sentence" not in row and len(row) < 2:
            log.warning("%s is passed over: it has no sentence.", place)
            continue
        _check(row, columns, place)
        times = (str(row.get(name)) for name in ("start", "end"))
        marks |= {mark for own in times if NUMBER.fullmatch(own) for mark in ".," if mark in own}
        if len(marks) > 1:
            raise CourtsideError(
                f"{place}: the times have both decimal points and commas, so 1,234 could be two "
                "things. Use one of them, and do not group thousands."
            )
        video = _text(row.get("video", default_video)).replace("\\", "/")
        entry = content.setdefault(video, {"timestamps": [], "sentences": []})
        entry["timestamps"].append(_times(row, place))
        entry["sentences"].append(_text(row["sentence"]))
        for name in row.keys() & {"game", "split"}:
            if entry.setdefault(name, value := _text(row[name])).lower() != value.lower():
                raise CourtsideError(
                    f"{place}: the {name} of {video} is {value} here, and {entry[name]} above."
                )
    return content


def _check(row: dict[str, Any], columns: dict[str, int], place: str) -> None:
    for name, cell in row.items():
        if isinstance(cell, _Doubtful):
            raise CourtsideError(f"{place}: its {name} {cell}")
    needed = ["sentence", *["video"] * ("video" in columns), *["start"] * ("end" in row)]
    if lacking := [name for name in needed if name not in row]:
        raise CourtsideError(f"{place}: it has no {lacking[0]}. Fill it in, or delete the row.")


def _times(row: dict[str, Any], place: str) -> list[float] | float | None:
    """None is the whole video, and one number an instant."""
    if "start" not in row:
        return None
    end = start = read_time(row["start"], place)
    if "end" in row:
        end = read_time(row["end"], place)
    elif "duration" in row:
        end = round(start + read_time(row["duration"], place), 6)
    check_order(start, end, place)
    return [start, end] if end > start else start


def _text(cell: Any) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(f"^'(?=[{re.escape(''.join(FORMULA_STARTS))}])", "", str(cell))
