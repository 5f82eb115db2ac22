"""From a table's rows to each video's entry."""

import logging
from collections.abc import Sequence
from statistics import median
from typing import Any

from courtside.corpus.formats import Content, facts, times
from courtside.corpus.formats.columns import check_other_columns, read_heading
from courtside.corpus.keys import folded
from courtside.errors import CourtsideError
from courtside.files import unguarded

log = logging.getLogger(__name__)

Row = dict[str, Any]
"""The filled cells by their meaning, the row's "place", and its "span" in seconds."""

TITLE_ROWS = 30
MAX_MEDIAN_EVENT_SECONDS = 500
"""Plain whole numbers that make events longer than this are milliseconds."""


class Doubtful(str):
    """Why a cell cannot be trusted. It is refused if its column is one that is read."""


def read_rows(table: dict[int, list[Any]], source: str, default_video: str) -> list[Row] | None:
    """Of the cells by row number. None if no row names the columns."""
    tidied = ((f"{source}, row {n}", list(map(_tidy, cells))) for n, cells in table.items())
    lines = [(place, cells) for place, cells in tidied if any(cell != "" for cell in cells)]
    for first, (place, heading) in enumerate(lines[:TITLE_ROWS]):
        if columns := read_heading(heading, place):
            body = {
                p: cells + [""] * len(heading) for p, cells in lines[first:] if cells != heading
            }
            break
    else:
        return None
    check_other_columns(heading, columns, list(body.values()), place)
    width = max(n for n, cell in enumerate(heading) if cell != "") + 1
    rows: list[Row] = []
    for place, cells in body.items():
        if any(cell != "" for cell in cells[width:]):
            raise CourtsideError(
                f"{place}: it has more cells than there are headings. A sentence or a number with "
                "a comma in it needs quotation marks."
            )
        row = {name: cells[n] for name, n in columns.items() if cells[n] != ""}
        if "sentence" not in row and len(row) < 2:
            log.warning("%s is passed over: it has no sentence.", place)
            continue
        if "video" not in columns:
            row["video"] = default_video
        unstated = {name: "" for name in ("action", "outcome", "team") if name in columns}
        rows.append(unstated | _parsed(row, place))
    typed = [(row["place"], row[name]) for row in rows for name in ("start", "end") if name in row]
    times.check_spelling(typed)
    spans = {row["place"]: row["span"] for row in rows if row["span"]}
    for place, (start, end) in spans.items():
        times.check_order(start, end, place)
    lengths = [end - start for start, end in spans.values()]
    whole = typed and all(str(cell).isdigit() for _, cell in typed)
    if whole and median(lengths) >= MAX_MEDIAN_EVENT_SECONDS:
        raise CourtsideError(
            f"{source}: its events would last {median(lengths):g} s. {times.IN_SECONDS} If they "
            "are that long, write the times as 10:30."
        )
    return rows


def _tidy(cell: Any) -> Any:
    if type(cell) is str:
        return unguarded(cell.replace("\xa0", " ").strip())
    return "" if cell is None else cell


def _parsed(row: Row, place: str) -> Row:
    for name, cell in row.items():
        if isinstance(cell, Doubtful):
            raise CourtsideError(f"{place}: its {name} {cell}")
    for name in ("sentence", "video", "start") if "end" in row else ("sentence", "video"):
        if name not in row:
            raise CourtsideError(f"{place}: it has no {name}. Fill it in, or delete the row.")
    span = None
    if "start" in row:
        end = start = times.read_time(row["start"], place)
        if "end" in row:
            end = times.read_time(row["end"], place)
        elif "duration" in row:
            end = round(start + times.read_time(row["duration"], place), 6)
        span = start, end
    struck = str(row.get("action", "")).lower() == facts.NO_EVENT
    try:
        for name, read in {"action": facts.read_action, "outcome": facts.read_outcome}.items():
            if name in row and not struck:
                row[name] = read(row[name])
    except ValueError as error:
        raise CourtsideError(f"{place}: {error}.") from error
    return row | {"place": place, "span": span, "struck": struck}


def as_content(rows: Sequence[Row]) -> Content:
    by_video: dict[str, list[Row]] = {}
    for row in rows:
        by_video.setdefault(str(row["video"]), []).append(row)
    times.check_video_clock(map(_moments, by_video.values()))
    selection = facts.is_selection([row for row in rows if not row["struck"]])
    return {video: _entry(video, rows, selection) for video, rows in by_video.items()}


def _moments(rows: Sequence[Row]) -> list[times.Moment]:
    """On a game clock, an event with a later end runs backwards, and has been refused already."""
    return [
        times.Moment(row["span"][0], folded(row.get("period", "")), row["start"], row["place"])
        for row in rows
        if row["span"] and ("end" not in row or row["start"] == row["end"])
    ]


def _entry(video: str, rows: Sequence[Row], selection: bool) -> dict[str, Any]:
    timed, plays = [row for row in rows if row["span"]], [row for row in rows if not row["struck"]]
    spans = (row["span"] for row in plays)
    entry: dict[str, Any] = {
        "timestamps": [span[0] if span and span[0] == span[1] else span for span in spans],
        "sentences": [str(row["sentence"]) for row in plays],
    }
    for name in ("action", "outcome", "team"):
        if any(name in row for row in plays):
            entry[f"{name}s"] = [str(row.get(name) or "") or None for row in plays]
    if (stretches := facts.numbered_stretches(timed)) is not None or selection:
        entry["annotated"] = [*(stretches or ()), *(r["span"] for r in timed if r["struck"])]
    for name, row in ((name, row) for name in ("game", "split") for row in rows if name in row):
        if folded(entry.setdefault(name, str(row[name]))) != folded(row[name]):
            raise CourtsideError(
                f"{row['place']}: the {name} of {video} is {row[name]} here, and {entry[name]} "
                "above."
            )
    return entry
