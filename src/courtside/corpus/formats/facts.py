"""Actions and outcomes as people type them, and what a table's rows say about the time between."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from courtside.basketball.actions import Action, Outcome
from courtside.corpus.english import read_facts

NO_EVENT = "none"
"""As a row's action, it says that nothing happens there."""
UNSTATED = "|unknown|n/a"
OTHER_ACTIONS = r".*\b(block|foul|turnover|time ?out|screen|sub(stitution)?|violation|jump ball)s?"
OUTCOMES = {
    Outcome.MADE: "made|makes?|scor(e|es|ed)|good|success(ful)?",
    Outcome.MISSED: "miss(es|ed)?|no good|blocked|unsuccessful",
}
MIN_ROWS_OF_ONE_ACTION, MIN_ROWS_OF_ONE_TEAM = 4, 12
"""A game has no such runs, so a table of nothing else is a selection."""
_WAY_OUT = "Correct it, leave it empty, or rename a column that means something else"


def read_action(written: object) -> Action | None:
    """An export's word, or a coach's, such as "3pt shot". Raises `ValueError`."""
    if re.fullmatch(UNSTATED, name := _plain(written)):
        return None
    if re.fullmatch(OTHER_ACTIONS, name):
        return Action.OTHER
    exact = next((a for a in Action if a.replace("_", "") == name.replace(" ", "")), None)
    if action := exact or read_facts(name).action:
        return action
    raise ValueError(f"the action `{written}` is none of {', '.join(Action)}. {_WAY_OUT}")


def read_outcome(written: object) -> Outcome | None:
    """Raises `ValueError`."""
    if re.fullmatch(f"{UNSTATED}|none|other", name := _plain(written)):
        return None
    for outcome, pattern in OUTCOMES.items():
        if re.fullmatch(pattern, name):
            return outcome
    raise ValueError(f"the outcome `{written}` is none of {', '.join(Outcome)}. {_WAY_OUT}")


def _plain(written: object) -> str:
    return "" if written is None else re.sub(r"[\s_-]+", " ", str(written)).strip().lower()


def is_selection(rows: Sequence[dict[str, Any]]) -> bool:
    # A review writes only the plays that were checked, with their keys and with no numbering.
    if any("@" in str(row.get("key")) and "nth" not in row for row in rows):
        return True
    families = {row.get("action") and row["action"].family for row in rows}
    teams = {row.get("team") for row in rows}
    return any(
        len(rows) >= least and len(values) == 1 and all(values)
        for values, least in ((families, MIN_ROWS_OF_ONE_ACTION), (teams, MIN_ROWS_OF_ONE_TEAM))
    )


def numbered_stretches(rows: Sequence[dict[str, Any]]) -> list[tuple[float, float | None]] | None:
    """An export numbers a video's plays, as in "3 of 17", so a row that was removed shows."""
    marks: list[tuple[int, float, float | None]] = [(0, 0, 0)]
    for row in rows:
        if match := re.fullmatch(r"(\d{1,9}) of (\d{1,9})", str(row.get("nth"))):
            start, end = row["span"]
            marks.append((int(match[1]), start, end))
            if match[1] == match[2]:
                marks.append((int(match[1]) + 1, 0, None))
    between = pairwise(sorted(marks, key=lambda mark: mark[0]))
    return [(a[1], b[2]) for a, b in between if b[0] == a[0] + 1] if marks[1:] else None
