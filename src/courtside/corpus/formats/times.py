"""Moments in a video as people and spreadsheets write them, and what only looks like them."""

import re
from collections.abc import Iterable, Sequence
from datetime import time, timedelta
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from courtside import limits
from courtside.errors import CourtsideError

NUMBER = re.compile(r"(-?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?)\s*(?:s|secs?|seconds?)?", re.I)
CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
AS_HOURS = "A spreadsheet takes 1:02 for an hour and two minutes: type 0:01:02, or seconds."
IN_SECONDS = "Times are seconds of the video, not frames or milliseconds, nor the game clock."
MAX_PERIOD_SECONDS = 20 * 60


class Moment(NamedTuple):
    seconds: float
    period: str
    """Of the game, or empty."""
    cell: Any
    place: str


def as_seconds(value: object) -> float | None:
    text = str(value.total_seconds() if isinstance(value, timedelta) else value)
    if number := NUMBER.fullmatch(text):
        return round(float(number[1].replace(",", ".")), 6)
    if clock := CLOCK.fullmatch(text):
        hours, minutes, rest = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return round(hours * 3600 + minutes * 60 + rest, 6)
    return None


def read_time(value: object, place: str) -> float:
    if (seconds := as_seconds(value)) is None:
        raise CourtsideError(
            f"{place}: `{value!s:.60}` is not a time. Write 62.5, 1:02.5 or 00:01:02.500."
        )
    if abs(seconds) > limits.HOURS * 3600:
        hint = AS_HOURS if ":" in str(value) else IN_SECONDS
        raise CourtsideError(
            f"{place}: {value!s:.60} is past the limit of {limits.HOURS} hours. {hint}"
        )
    return seconds


def check_order(start: float, end: float, place: str) -> None:
    if end < start:
        raise CourtsideError(
            f"{place}: the event ends ({end:g} s) before it starts ({start:g} s). Swap the two "
            "times or delete it. Times are the video's: a game clock counts down."
        )


def check_spelling(cells: Sequence[tuple[str, Any]]) -> None:
    """Refuse what shows only in all of a table's times together. Each comes with its place."""
    marks, whole_minutes, latest = set[str](), [], 0.0
    for place, cell in cells:
        seconds, text = read_time(cell, place), str(cell)
        marks |= set(".,") & set(text if NUMBER.fullmatch(text) else "")
        if len(marks) > 1:
            raise CourtsideError(
                f"{place}: the times have both decimal points and commas, so 1,234 could be two "
                "things. Use one of them, and do not group thousands."
            )
        if seconds and re.fullmatch(r"\d+:\d\d:00", text):
            whole_minutes.append((seconds, place, cell))
        else:
            latest = max(latest, seconds)
    # Minutes and seconds that became hours and minutes have no seconds, and are 60 times too late.
    # Text may have been typed so, and is doubted only from its third such time.
    for seconds, place, cell in whole_minutes:
        if seconds > 20 * latest and (isinstance(cell, time | timedelta) or whole_minutes[2:]):
            raise CourtsideError(f"{place}: a time is {cell}, in hours and minutes. {AS_HOURS}")


def check_video_clock(videos: Iterable[Sequence[Moment]]) -> None:
    """Each video's moments, in the order of their rows. A few are out of order by chance."""
    moments, steps, restarts = list[Moment](), list[float](), False
    for video in videos:
        if all(moment.seconds <= MAX_PERIOD_SECONDS for moment in video):
            moments += video
            steps += [b.seconds - a.seconds for a, b in pairwise(video) if a.period == b.period]
            # In a video, one period is over before the next begins.
            periods = [m.period for m in sorted(video, key=lambda m: m[:2]) if m.period]
            restarts |= len(list(groupby(periods))) > len(set(periods))
    down, up = sum(step < 0 for step in steps), sum(step > 0 for step in steps)
    # The more that a table looks like a scoresheet, the fewer steps down show its clock.
    min_steps = 2 if any(":" in str(moment.cell) for moment in moments) else 4
    if any(moment.period for moment in moments):
        min_steps = 1
    if restarts or down >= max(3 * up, min_steps):
        raise CourtsideError(
            f"{moments[0].place} and on: its times count down or start again, as a game clock "
            "does. Give each play's time in the video. If they are that, sort the rows by time."
        )
