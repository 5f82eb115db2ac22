"""Which of a picture's numbers are the two scores, the game clock and the period."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from courtside.perception.geometry import centres, sizes
from courtside.perception.scoreboard.tokens import REGULAR_PERIODS, Kind, Token

MIN_PROBABILITY = 0.5
MAX_SHOT_CLOCK, MAX_LEAD = 35, 35
"""A lead may be so much more than the other team's score. A divider is easily read as a 1."""
ABOVE_LINES, BESIDE_LINES = 3.2, 30
"""How far a field may be from the clock, in heights of its line."""
INK_SHARE = 0.58
"""Of a line's box, the height that its characters usually have."""
MAX_COST = 2.5


class Layout(NamedTuple):
    first: Token
    second: Token
    """The scores, in reading order."""
    clock: Token | None
    period: Token | None
    cost: float
    """How unlike a scoreboard it is."""

    @property
    def fields(self) -> tuple[Token | None, ...]:
        return self[:4]

    @property
    def rank(self) -> float:
        """The lower the better. A ticker shows other games' scores just as well, but smaller."""
        return self.cost - 3 * np.log(min(_height(self.first), _height(self.second)))

    @property
    def score(self) -> list[float]:
        return [self.first.value, self.second.value]


def find_layout(tokens: Sequence[Token]) -> Layout | None:
    """Two like numbers in a row or a column, near a clock or a period."""
    clocks, periods, numbers = (
        [token for token in tokens if token.kind is kind and token.probability >= MIN_PROBABILITY]
        for kind in Kind
    )
    options, numbers = [], _with_digits_joined(numbers)
    for anchor in clocks or periods:
        near = [token for token in numbers if _is_near(token, anchor)]
        beside = (token for token in periods if _is_near(token, anchor))
        period = min(beside, key=lambda token: _gap(token, anchor), default=None)
        clock, period = anchor if clocks else None, period or _bare_period(near, anchor)
        near = [token for token in near if token is not period]
        shot_clock = _shot_clock(near, anchor)
        # A shot clock's tenths look like a game clock, which is nearer to the period.
        doubt = min(_gap(period, anchor), 6) / 10 if period else 0.7
        doubt += 0.5 * bool(clock and clock.value < MAX_SHOT_CLOCK)
        for pair in combinations(near, 2):
            first, second = sorted(pair, key=lambda token: centres(token.box) @ [1, 4])
            # After the first period, two single digits are more often fouls or time-outs.
            is_low = period and period.value > 1 and max(first.value, second.value) < 10
            cost = doubt + _cost(pair, anchor) + 1.5 * (shot_clock in pair) + 1.5 * bool(is_low)
            if cost <= MAX_COST:
                options.append(Layout(first, second, clock, period, cost))
    return min(options, key=lambda layout: layout.rank, default=None)


def _with_digits_joined(numbers: Sequence[Token]) -> list[Token]:
    """The text reader may put a space into a wide number."""
    digits = [token for token in numbers if token.value < 10 and not token.has_dash]
    joined = list(numbers)
    for left, right in permutations(digits, 2):
        height = sizes(left.box)[1]
        is_level = np.abs(left.box - right.box)[1::2].max() < 0.1 * height
        touches = abs(right.box[0] - left.box[2]) < 0.3 * height
        is_alike = abs(np.log(_height(left) / _height(right))) < 0.15
        if is_level and touches and is_alike and left.value and left in joined and right in joined:
            box, value = np.r_[left.box[:2], right.box[2:]], 10 * left.value + right.value
            whole = replace(left, value=value, box=box)
            joined = [token for token in joined if token not in (left, right)] + [whole]
    return joined


def _cost(pair: Sequence[Token], anchor: Token) -> float:
    heights = np.array([_height(token) for token in pair])
    across, down = np.abs(centres(pair[0].box) - centres(pair[1].box)) / heights.mean()
    in_column = 0.7 * across + max(down - 1.8, 0) if down > 0.6 else np.inf
    cost = 4 * min(down if across > 0.5 else np.inf, in_column) + 0.01 * across
    cost += 3 * abs(np.log(heights[0] / heights[1]))
    # The score is the graphic's largest number. Fouls and time-outs are its smallest.
    cost -= 3.5 * min(np.log(heights.min() / _height(anchor)), 0.3)
    cost += 0.05 * min(_gap(token, anchor) for token in pair)
    cost += 0.6 * sum(token.has_dash for token in pair)
    lead = abs(pair[0].value - pair[1].value)
    is_possible = lead <= MAX_LEAD + min(token.value for token in pair)
    is_one_number = across < 1 and down < 0.6 and max(token.value for token in pair) < 10
    return float(cost + lead / 80) if is_possible and not is_one_number else np.inf


def _shot_clock(numbers: Sequence[Token], anchor: Token) -> Token | None:
    """The nearest number that could be one."""
    small = (
        t for t in numbers if t.value <= MAX_SHOT_CLOCK and _height(t) < 1.15 * _height(anchor)
    )
    beside = (token for token in small if _gap(token, anchor) < 1.6)
    return min(beside, key=lambda token: _gap(token, anchor), default=None)


def _bare_period(numbers: Sequence[Token], clock: Token) -> Token | None:
    """A digit just before the clock."""
    before = (t for t in numbers if 1 <= t.value <= REGULAR_PERIODS and t.box[0] < clock.box[0])
    small = (t for t in before if _height(t) < 1.1 * _height(clock) and _gap(t, clock) < 1)
    return next(small, None)


def _is_near(token: Token, anchor: Token) -> bool:
    across, down = np.abs(centres(token.box) - centres(anchor.box)) / _height(anchor)
    return bool(across < BESIDE_LINES and down < ABOVE_LINES)


def _height(token: Token) -> float:
    """Of the box that it would have as a line of its own."""
    line = float(sizes(token.box)[1])
    return token.height / INK_SHARE if token.height > line / 3 else line


def _gap(token: Token, other: Token) -> float:
    """Between the boxes, in heights of the other's line."""
    apart = np.maximum(token.box[:2] - other.box[2:], other.box[:2] - token.box[2:]).clip(0)
    return float(np.linalg.norm(apart)) / _height(other)
