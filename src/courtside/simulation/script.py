"""What happens in a play, and when. Who does it, and where, is decided by `movement`."""

from dataclasses import dataclass

import numpy as np

from courtside.basketball.actions import SHOTS, Action, Outcome

TICK = 0.1
"""Seconds. Every beat starts and ends on a tick."""
_MIN_PLAY_SECONDS, _MAX_PLAY_SECONDS = 4.0, 7.0
_AFTER_RIM_SECONDS = 0.45
"""A shot's beat goes on this long after the ball reaches the rim, to show how it ends."""
_LENGTH_TICKS = {
    Action.DRIBBLE: (14, 20),
    Action.PASS: (11, 13),
    Action.JUMP_SHOT: (20, 22),
    Action.LAYUP: (17, 18),
    Action.REBOUND: (11, 14),
}
_WINDUP_S = {Action.PASS: 0.35, Action.JUMP_SHOT: 0.55, Action.LAYUP: 0.7, Action.REBOUND: 0.45}
_FIRST_ACTION_WEIGHTS = {Action.DRIBBLE: 5.0, Action.PASS: 4.0, Action.JUMP_SHOT: 0.8}
_NEXT_ACTION_WEIGHTS = {
    Action.DRIBBLE: {Action.PASS: 6.0, Action.JUMP_SHOT: 1.0, Action.LAYUP: 1.3},
    Action.PASS: {Action.DRIBBLE: 4.0, Action.PASS: 1.5, Action.JUMP_SHOT: 1.2, Action.LAYUP: 0.4},
    Action.JUMP_SHOT: {Action.REBOUND: 1.0},
    Action.LAYUP: {Action.REBOUND: 1.0},
    Action.REBOUND: {Action.DRIBBLE: 2.0, Action.PASS: 2.0, Action.LAYUP: 0.5},
}
_CLOSING_SHOT_WEIGHT = 10.0
_CLOSING_SHOT_MADE_SHARE = 0.85
"""Only a play's last shot can go in, so it mostly does: that keeps makes and misses even."""
_DEFENSIVE_REBOUND_SHARE = 0.6


@dataclass(frozen=True)
class Beat:
    """One action. In a script, each starts where the one before it ends."""

    action: Action
    start: float
    end: float
    outcome: Outcome | None = None
    by_defence: bool = False
    """The team that began the play defending has the ball: it took this or an earlier rebound."""
    windup: float | None = None
    """Seconds until `contact`, if not the usual ones."""
    leap: float | None = None
    """Metres that the player jumps, if not the usual ones."""

    @property
    def contact(self) -> float:
        """When a pass or a shot leaves the hands, or a rebound lands in them."""
        return self.start + (self.windup or _WINDUP_S[self.action])

    @property
    def arrival(self) -> float:
        """When a pass is caught, or a shot reaches the rim."""
        return self.end - (_AFTER_RIM_SECONDS if self.action in SHOTS else 0.2)


@dataclass(frozen=True)
class Script:
    beats: tuple[Beat, ...]
    duration: float
    side: int
    """The basket under attack: 1 is right, -1 is left."""


def write_script(rng: np.random.Generator) -> Script:
    """Three or four actions that can follow one another in a game."""
    while True:
        beats = _draw_beats(rng, count=int(rng.integers(3, 5)))
        duration = round(beats[-1].end + TICK * int(rng.integers(1, 4)), 1)
        if _MIN_PLAY_SECONDS <= duration <= _MAX_PLAY_SECONDS:
            return Script(beats, duration, side=1 if rng.random() < 0.5 else -1)


def _draw_beats(rng: np.random.Generator, count: int) -> tuple[Beat, ...]:
    beats: list[Beat] = []
    start, options, by_defence = TICK * int(rng.integers(1, 4)), _FIRST_ACTION_WEIGHTS, False
    for index in range(count):
        last = index == count - 1
        # The defence's own basket is too far away to reach within one play.
        shot_weight = 0.0 if by_defence else _CLOSING_SHOT_WEIGHT if last else 1.0
        weights = np.array([w * (shot_weight if a in SHOTS else 1) for a, w in options.items()])
        action = list(options)[rng.choice(len(options), p=weights / weights.sum())]
        outcome = None
        if action in SHOTS:
            made = last and rng.random() < _CLOSING_SHOT_MADE_SHARE
            outcome = Outcome.MADE if made else Outcome.MISSED
        if action is Action.REBOUND:
            by_defence = rng.random() < _DEFENSIVE_REBOUND_SHARE
        end = start + TICK * int(rng.integers(*_LENGTH_TICKS[action], endpoint=True))
        beats.append(Beat(action, round(start, 1), round(end, 1), outcome, by_defence))
        start, options = end, _NEXT_ACTION_WEIGHTS[action]
    return tuple(beats)
