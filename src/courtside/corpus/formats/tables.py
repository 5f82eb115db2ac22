"""The cells of CSV files and xlsx workbooks."""

import csv
import io
import logging
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from courtside import limits
from courtside.corpus.formats import Content
from courtside.corpus.formats.columns import read_heading
from courtside.corpus.formats.rows import TITLE_ROWS, Doubtful, as_content, read_rows
from courtside.errors import CourtsideError
from courtside.files import read_text

log = logging.getLogger(__name__)

NO_HEADING = "no row names the columns in words that we know, such as: video, start, end, sentence"


def read_csv(path: Path) -> Content:
    text = read_text(path)
    first_lines = text.lstrip().split("\n", TITLE_ROWS)[:TITLE_ROWS]
    for delimiter in ",;\t|":
        heads = (next(csv.reader([line[:9999]], delimiter=delimiter)) for line in first_lines)
        if any(read_heading(cells, f"{path}, heading") for cells in heads):
            break
    else:
        raise CourtsideError(f"{path}: {NO_HEADING}. It begins `{first_lines[0]:.80}`.")
    table = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = read_rows(dict(enumerate(table, 1)), str(path), path.stem)
    except csv.Error as error:
        raise CourtsideError(
            f"{path}, line {table.line_num}: its quotation marks do not pair up ({error})."
        ) from error
    if not rows:
        raise CourtsideError(f"{path}: it has no rows of annotations under a heading.")
    return as_content(rows)


def read_workbook(path: Path) -> Content:
    """Every sheet that has the columns."""
    from openpyxl import load_workbook

    try:
        with ZipFile(path) as packed:
            size = sum(part.file_size for part in packed.infolist())
        limits.check_size(path, size, limits.ANNOTATION_BYTES)
        sheets = results = load_workbook(path).worksheets
        if any(cell.data_type == "f" for sheet in sheets for cell in sheet._cells.values()):
            results = load_workbook(path, data_only=True).worksheets
    except (BadZipFile, KeyError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise CourtsideError(
            f"{path}: not an xlsx workbook, or a damaged or locked one ({error})."
        ) from error
    rows, unread = [], []
    for sheet, computed in zip(sheets, results, strict=True):
        table, place = _cells(sheet, computed), f"{path}, sheet {sheet.title}"
        if (read := read_rows(table, place, sheet.title if sheets[1:] else path.stem)) is not None:
            rows += read
        elif table:
            first = ", ".join(map(str, table[min(table)]))
            unread.append(f"{place}: {NO_HEADING}. It begins `{first:.80}`.")
    if not rows:
        raise CourtsideError("\n".join(unread) or f"{path}: it has no rows of annotations.")
    for cause in unread:
        log.warning("Passed over: %s", cause)
    return as_content(rows)


def _cells(sheet: Any, computed: Any) -> dict[int, list[Any]]:
    """By row number. A merged cell counts for all its rows."""
    # openpyxl's public iterators make every cell up to the farthest that has so much as a colour.
    cells = {place: cell for place, cell in sheet._cells.items() if cell.value is not None}
    for merged in sheet.merged_cells.ranges:
        if merged.start_cell.value is not None:
            cells |= dict.fromkeys(merged.left, merged.start_cell)
    table: dict[int, list[Any]] = {}
    for (row, column), typed in sorted(cells.items()):
        value = (cell := computed[typed.coordinate]).value
        if cell.data_type == "e":
            value = Doubtful(f"is the error {value}.")
        elif value is None and cell.data_type == "n":
            value = Doubtful("is a formula that was never worked out. Save it from a spreadsheet.")
        values = table.setdefault(row, [])
        values += [None] * (column - 1 - len(values)) + [value]
    return table
