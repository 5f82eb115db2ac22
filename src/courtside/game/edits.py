"""Where part of a game was cut out of a video, as in highlights: its clock jumps ahead there."""

from collections.abc import Sequence

import numpy as np

from courtside.cache.labels import NONE

SLACK_SECONDS, MAX_SET_BACK_SECONDS = 3.0, 30.0
"""Of the game clock. If it gains more than officials put back, another period has begun."""
NEAR_SECONDS, TICK_SECONDS = 0.6, 1.5
"""How far from a jump its cut may be found, and within what a running clock changes."""
MAX_MISREAD_SECONDS = 90.0
"""The minutes can be misread for as long as they show."""


def find_edits(clock: np.ndarray, cuts: Sequence[int], fps: float) -> list[int]:
    """The first sample after each, from a clock that counts down.

    Not every dissolve is found, so a running clock needs no cut. One that stood was set right.
    """
    read, edits = np.flatnonzero(clock != NONE), list[int]()
    time, value = read / fps, clock[read]
    for before in _lasting_jumps(time, value):
        old, new = value[before : before + 2]
        played = old if new > old + MAX_SET_BACK_SECONDS else old - new
        if played > time[before + 1] - time[before] + SLACK_SECONDS:
            first, last = time[before] - NEAR_SECONDS, time[before + 1] + NEAR_SECONDS
            near = [cut for cut in cuts if first < cut / fps <= last]
            is_running = value[np.searchsorted(time, time[before] - TICK_SECONDS)] > old
            if near or is_running:
                edits.append(near[-1] if near else int(read[before + 1]))
    return edits


def _lasting_jumps(time: np.ndarray, value: np.ndarray) -> list[int]:
    """The readings that the next does not follow from. Two jumps that cancel are a misreading."""

    def follows(first: int, second: int) -> bool:
        played = value[first] - value[second]
        return bool(-SLACK_SECONDS <= played <= time[second] - time[first] + SLACK_SECONDS)

    jumps, steps = list[int](), np.diff(value)
    for jump in np.flatnonzero(np.abs(steps) > SLACK_SECONDS).tolist():
        if follows(jump, jump + 1):
            continue
        is_back = jumps and steps[jumps[-1]] * steps[jump] < 0 and follows(jumps[-1], jump + 1)
        if is_back and time[jump] - time[jumps[-1]] <= MAX_MISREAD_SECONDS:
            jumps.pop()
        else:
            jumps.append(jump)
    return jumps
