"""Rejecting misreadings by time: a score only rises, and a game clock only counts down."""

from collections.abc import Mapping, Sequence

import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.records import Scoreboard
from courtside.cache.timeline import hold, runs

SCORE_COSTS = {-4: 120, -3: 12, -2: 12, -1: 12, 0: 0, 1: 0.15, 2: 0.15, 3: 0.15, 4: 1.5}
PERIOD_COSTS = {-1: 120, 0: 0, 1: 0.9, 2: 12}
"""The seconds of readings that it takes to believe a change. The ends stand for any larger."""
LOOK_BACK_RUNS = 200
MAX_FALLS_SHARE = 0.5
"""A field whose changes are more often falls than this is a shot clock, and no score."""
MIN_TIMED_SHARE = 0.25
"""Two numbers that seldom have a game clock or a period beside them count something else."""
AT_ONCE_SECONDS, MAX_TOGETHER_SHARE = 2.0, 0.15
"""Of the changes, so many may raise both numbers by one, as misreadings do."""
CLOCK_SLACK_SECONDS, BRIDGED_SECONDS = 1.05, 1.0


def steady(raw: Scoreboard, fps: float) -> Scoreboard:
    score = np.where((raw.score == NONE).any(1, keepdims=True), NONE, raw.score)
    score = _likeliest(score, fps, SCORE_COSTS)
    period = _likeliest(raw.period[:, None], fps, PERIOD_COSTS)
    clock = np.where(_keeps_time(raw.clock, fps), raw.clock, NONE)[:, None]
    is_timed = ((clock != NONE) | (period != NONE))[score[:, 0] != NONE]
    is_untimed = is_timed.sum() < MIN_TIMED_SHARE * len(is_timed)
    if is_untimed or any(map(_counts_down, raw.score.T)) or _counts_attempts(raw.score, fps):
        score = np.full_like(score, NONE)
    return Scoreboard(_bridged(score, fps), _bridged(period, fps)[:, 0], _bridged(clock, fps)[:, 0])


def _read_runs(values: np.ndarray) -> tuple[np.ndarray, Sequence[slice]]:
    """The samples that were read, and the stretches of those in which the values stay the same."""
    read = np.flatnonzero(values[:, 0] != NONE)
    changes = np.diff(values[read], axis=0, prepend=values[read[:1]]).any(1)
    return read, runs(changes.cumsum())


def _counts_down(field: np.ndarray) -> bool:
    steps = np.diff(field[field != NONE])
    return bool((steps == -1).sum() > max(MAX_FALLS_SHARE * np.count_nonzero(steps), 2))


def _counts_attempts(fields: np.ndarray, fps: float) -> bool:
    """As a training app does. A basket raises both of its numbers, and only one of a game's."""
    read = np.flatnonzero((fields != NONE).all(1))
    steps = np.diff(fields[read], axis=0)
    together = (steps == 1).all(1) & (np.diff(read) <= AT_ONCE_SECONDS * fps)
    return bool(together.sum() > MAX_TOGETHER_SHARE * steps.any(1).sum())


def _likeliest(values: np.ndarray, fps: float, step_costs: Mapping[int, float]) -> np.ndarray:
    """The longest chain of (T, N) readings, less what its steps cost. The others become unread."""
    read, stretches = _read_runs(values)
    kept = np.full_like(values, NONE)
    if not stretches:
        return kept
    states = values[[read[stretch.start] for stretch in stretches]]
    totals = np.array([(stretch.stop - stretch.start) / fps for stretch in stretches])
    previous = np.full(len(states), NONE)
    for number in range(1, len(states)):
        earlier = slice(max(number - LOOK_BACK_RUNS, 0), number)
        steps = states[number] - states[earlier]
        largest = np.where(steps.min(1) < 0, min(step_costs), max(step_costs))
        sizes = np.where(np.count_nonzero(steps, axis=1) > 1, largest, steps.sum(1))
        costs = np.interp(sizes, list(step_costs), list(step_costs.values()))
        if (gains := totals[earlier] - costs).max() > 0:
            previous[number] = earlier.start + gains.argmax()
            totals[number] += gains.max()
    number = int(totals.argmax())
    while number != NONE:
        kept[read[stretches[number]]] = states[number]
        number = previous[number]
    return kept


def _keeps_time(clock: np.ndarray, fps: float) -> np.ndarray:
    """Whether each reading lasts, or follows from the one before it, or leads to the next."""
    read, stretches = _read_runs(clock[:, None])
    kept = np.zeros(len(clock), bool)
    starts, ends = (read[[s.start for s in stretches]], read[[s.stop - 1 for s in stretches]])
    drops = -np.diff(clock[starts])
    follows = (drops > 0) & (drops <= (starts[1:] - ends[:-1]) / fps + CLOCK_SLACK_SECONDS)
    for number, stretch in enumerate(stretches):
        lasts = stretch.stop - stretch.start > 1.5 * fps
        kept[read[stretch]] = lasts or follows[max(number - 1, 0) : number + 1].any()
    return kept


def _bridged(values: np.ndarray, fps: float) -> np.ndarray:
    """A short gap between two equal readings gets their value."""
    known = values[:, 0] != NONE
    before, after = hold(known), len(known) - 1 - hold(known[::-1])[::-1]
    inside = (before <= np.arange(len(known))) & (np.arange(len(known)) <= after)
    same = (values[before] == values[after]).all(1) & (after - before <= BRIDGED_SECONDS * fps)
    return np.where((inside & same)[:, None], values[before], values)
