"""Moments in a video, as people and spreadsheets write them."""

import re
from datetime import time, timedelta

from courtside import limits
from courtside.errors import CourtsideError

NUMBER = re.compile(r"(-?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?)\s*(?:s|secs?|seconds?)?", re.I)
CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
AS_HOURS = "A spreadsheet takes 1:02 for an hour and two minutes: type 0:01:02, or seconds."


def read_time(value: object, place: str) -> float:
    match value:
        case int() | float() if not isinstance(value, bool):
            seconds = float(value)
        case timedelta():
            seconds = value.total_seconds()
        case time():
            seconds = value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
        case str() if number := NUMBER.fullmatch(value):
            seconds = float(number[1].replace(",", "."))
        case str() if clock := CLOCK.fullmatch(value):
            hours, minutes, rest = (float(own.replace(",", ".")) for own in clock.groups("0"))
            seconds = hours * 3600 + minutes * 60 + rest
        case _:
            raise CourtsideError(
                f"{place}: `{value}` is not a time. Write 62.5, 1:02.5 or 00:01:02.500."
            )
    if not seconds <= limits.HOURS * 3600:
        hint = (
            AS_HOURS if ":" in str(value) else "Times are in seconds, not frames or milliseconds."
        )
        raise CourtsideError(f"{place}: {value} is past the limit of {limits.HOURS} hours. {hint}")
    return round(seconds, 6)


def check_order(start: float, end: float, place: str) -> None:
    if end < start:
        raise CourtsideError(
            f"{place}: the event ends ({end:g} s) before it starts ({start:g} s). Swap the two "
            "times or delete it."
        )
