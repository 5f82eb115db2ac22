"""Which column of a table means what."""

import re
from collections.abc import Sequence
from statistics import median
from typing import Any

from courtside.corpus.formats.times import as_seconds
from courtside.errors import CourtsideError

Body = Sequence[Sequence[Any]]

NAMES = {
    "video": "video|video id|video name|video file|clip|clip id|clip name|file|file name|filename",
    "start": "start|start time|begin|from|in|time|timestamp",
    "end": "end|end time|stop|to|out",
    "duration": "duration|length",
    "sentence": "sentence|caption|text|description|commentary|narration|play",
    "game": "game|game id|match",
    "split": "split|subset",
    "period": "period|quarter|qtr|half",
    **{name: name for name in ("action", "outcome", "team", "nth", "key")},
}
_SECONDS = re.compile(r" (s|secs?|seconds?|in seconds|(h+ )?m+ ss)$")
_ABOUT = {
    "video": r"video|clip|file",
    "start": r"start|begin|time|frame|clock|\b(from|in|at|onset)\b|^(t|secs?|seconds?)$",
    "end": r"\b(end|stop|finish|until|offset|to\b|out(?!come)|dur\b|len\b)",
}
_NO_TIMES = re.compile(
    r"^$|\b(id|no|nr|n|number|index|row|unnamed|jersey|player|points?|pts|score|year|season|date|"
    r"label|class|category|rating|confidence|fps|width|height|home|away|distance|x|y|annotator)\b"
)
_LIKE_TIMES = re.compile(r"[\[(]?\d[\d\s:;.,hms\u2013>-]*[])]?")
MAX_USUAL_EVENT_SECONDS = 60


def read_heading(cells: Sequence[object], place: str) -> dict[str, int] | None:
    """Each meaning's column, or None if this row is no heading."""
    names = [_SECONDS.sub("", _words(cell)) for cell in cells]
    matches = {
        meaning: [n for n, name in enumerate(names) if re.fullmatch(pattern, name)]
        for meaning, pattern in NAMES.items()
    }
    if not (matches["sentence"] and (matches["video"] or matches["start"])):
        return None
    columns: dict[str, int] = {}
    for meaning, candidates in matches.items():
        candidates = [n for n in candidates if names[n] == meaning] or candidates
        if len(candidates) > 1 and meaning not in ("period", "key"):
            both = " and ".join(f"`{cells[n]}`" for n in candidates)
            raise CourtsideError(
                f"{place}: {both} could each be the {meaning}. Name one `{meaning}`."
            )
        columns |= {meaning: candidates[0]} if candidates else {}
    return columns


def check_other_columns(
    heading: Sequence[Any], columns: dict[str, int], body: Body, place: str
) -> None:
    """A column that is passed over would turn timed events into whole clips or instants."""
    others = {n: _words(cell) for n, cell in enumerate(heading) if n not in columns.values()}
    numeric = [n for n, name in others.items() if not _NO_TIMES.search(name)]
    suspects = {meaning: list[int]() for meaning in _ABOUT if meaning not in columns}
    if "start" not in columns:
        suspects["start"] = [n for n in numeric if _holds_times(body, n, numeric, columns["video"])]
    elif not columns.keys() & {"end", "duration"}:
        suspects["end"] = [n for n in numeric if _holds_ends(body, columns["start"], n)]
    for meaning, by_cells in suspects.items():
        for n, name in others.items():
            if n in by_cells or re.search(_ABOUT[meaning], name):
                unit = "" if meaning == "video" else " and give it in seconds of the video"
                raise CourtsideError(
                    f"{place}: is `{heading[n]}` the {meaning}? If so, name it `{meaning}`{unit}. "
                    "If not, remove it."
                )


def _holds_times(body: Body, column: int, numeric: Sequence[int], video: int) -> bool:
    """Whole numbers may count anything, unless they differ within a video or have their ends."""
    pairs = {(cells[video], str(cells[column])) for cells in body if cells[column] != ""}
    if sum(bool(_LIKE_TIMES.fullmatch(text)) for _, text in pairs) <= 0.9 * len(pairs):
        return False
    return (
        not all(text.isdigit() for _, text in pairs)
        or len(dict(pairs)) < len(pairs)
        or any(_holds_ends(body, column, other) for other in numeric)
    )


def _holds_ends(body: Body, start: int, column: int) -> bool:
    rows = [cells for cells in body if "" not in (cells[start], cells[column])]
    lengths = [(as_seconds(row[column]) or 0) - (as_seconds(row[start]) or 0) for row in rows]
    follows = sum(length > 0 for length in lengths) > 0.9 * len(lengths)
    return follows and median(lengths) <= MAX_USUAL_EVENT_SECONDS


def _words(cell: object) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(cell))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
