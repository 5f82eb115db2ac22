"""The clocks, periods and numbers in lines of text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import cv2
import numpy as np

from courtside.perception.text import Text

MAX_CLOCK_SECONDS, MAX_SCORE, REGULAR_PERIODS = 20 * 60, 199, 4
GAP_PITCHES = 1.75
"""Characters further apart than so many of a digit's usual widths are in different fields."""
DIGIT_ASPECT = 0.42
"""That usual width, over the height of a line's box."""

_ORDINALS = {"FIRST": 1, "IST": 1, "LST": 1, "SECOND": 2, "THIRD": 3, "FOURTH": 4}
_ORDINALS |= dict(zip("一二三四", range(1, 5), strict=True))
_PERIOD = re.compile(
    r"(?<![\d/:-])([1-4]) ?(?:ST|ND|RD|TH|R[O0]|N[O0])(?![A-Z]{2}| IN\b)"
    r"|(?<![A-Z])(?:Q|QTR ?|PERIOD ?)([1-4])|(?<![\d/:-])([1-4])(?:Q|°|O)(?![A-Z])"
    rf"|(?<![A-Z])({'|'.join(_ORDINALS)})(?![A-PR-Z])|(?<![A-Z\d])([2-4]?OT[2-4]?)(?![A-Z])"
)
_CLOCK = re.compile(r"(?<![\d:.])(?:(\d{1,2})[:.]([0-5]\d)|:?([0-5]?\d\.\d)(?![\d%]))")
_NUMBER = re.compile(
    r"(?<![\d:.(#$+])(?:\d{1,3}(?![\d%):]|\.\d)|\d\d(?=\d\d(?![\d%):])))|(?<=\b\d\d)\d\d\b"
)
"""Four digits are two scores that stand close."""
_MONTH = r"(?:JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)[A-Z]{0,6}"
_DATE = re.compile(
    rf"20\d\d[/.年-]\d\d?[/.月-]\d|\d[/.-]\d\d?[/.-]20\d\d|\d/\d\d/\d\d|{_MONTH}[-/.,\d]{{0,4}}20\d\d"
)
"""A camera's stamp. Its year would pass for two scores, and its time for a clock that stands."""


class Kind(Enum):
    CLOCK = auto()
    PERIOD = auto()
    NUMBER = auto()


@dataclass(frozen=True, eq=False)
class Token:
    kind: Kind
    value: float
    box: np.ndarray
    """xyxy in pixels."""
    probability: float
    has_dash: bool
    """As a score may, but more often a team's wins and losses."""
    height: float = 0.0
    """Of its characters, where that was measured. A line's box is as high as its highest."""


def find_tokens(text: Text, box: np.ndarray) -> Iterator[Token]:
    """In the line that was read from `box`."""
    pitch = DIGIT_ASPECT * (box[3] - box[1])
    line, sources = _spaced(text, pitch)
    if _DATE.search(line.replace(" ", "")):
        return
    for kind, pattern in (Kind.PERIOD, _PERIOD), (Kind.CLOCK, _CLOCK), (Kind.NUMBER, _NUMBER):
        for match in pattern.finditer(line):
            members = sources[match.start() : match.end()]
            centres = box[0] + text.centres[members]
            left, right = centres[0] - 0.8 * pitch, centres[-1] + 0.9 * pitch
            if not line[: match.start()].strip():
                left = min(left, max(box[0], left - pitch))
            if not line[match.end() :].strip():
                right = max(right, min(box[2], right + pitch))
            if (value := _value(kind, match)) is not None:
                place = np.array([left, box[1], right, box[3]])
                # A period's ending is often too small to be read well.
                sureness = np.max if kind is Kind.PERIOD else np.min
                has_dash = "-" in line[max(match.start() - 1, 0) : match.end() + 1]
                yield Token(kind, value, place, sureness(text.probabilities[members]), has_dash)
        line = pattern.sub(lambda match: "\0" * len(match[0]), line)


def _spaced(text: Text, pitch: float) -> tuple[str, list[int]]:
    """With digits spaced by their gaps, and each character's number in `text`."""
    line, sources = "", list[int]()
    for number, character in enumerate(text.characters):
        if character.isdigit() and line.rstrip()[-1:].isdigit():
            digits = line.rstrip()
            gap = text.centres[number] - text.centres[sources[len(digits) - 1]]
            if gap > GAP_PITCHES * pitch and line == digits:
                line, sources = f"{line} ", [*sources, number]
            elif gap < GAP_PITCHES * pitch and len(text.characters) == len("0 0"):
                line, sources = digits, sources[: len(digits)]
        line += unicodedata.normalize("NFKC", character).upper()[0]
        sources.append(number)
    return line, sources


def _value(kind: Kind, match: re.Match[str]) -> float | None:
    if kind is Kind.NUMBER:
        return int(match[0]) if int(match[0]) <= MAX_SCORE else None
    if kind is Kind.CLOCK:
        seconds = float(match[3]) if match[3] else 60 * int(match[1]) + int(match[2])
        return seconds if seconds <= MAX_CLOCK_SECONDS else None
    word = next(group for group in match.groups() if group)
    if "OT" in word:
        return REGULAR_PERIODS + int(word.replace("OT", "")[:1] or 1)
    return _ORDINALS.get(word) or int(word)


def ink_height(crop: np.ndarray) -> float:
    """In pixels, of the tallest character in a token's crop, whether it is light or dark."""
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY)
    _, light = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
    heights = [0.0]
    for ink in (light, 1 - light):
        for _, top, width, height, area in cv2.connectedComponentsWithStats(ink, connectivity=4)[2][
            1:
        ]:
            # What reaches from top to bottom is the background, or a divider.
            is_inside = (top > 0 or top + height < len(crop)) and width < crop.shape[1]
            if is_inside and width > height / 7 and area > height:
                heights.append(height)
    return max(heights)
