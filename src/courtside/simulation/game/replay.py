"""A game in which simulated bodies follow a recording: real screens, hand-offs and crowding."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from courtside.basketball.actions import Action
from courtside.cache.labels import NONE
from courtside.cache.timeline import hold
from courtside.simulation.court import HALF_LENGTH, RIM_X, lift
from courtside.simulation.game.ball_handler import TimedAction
from courtside.simulation.game.director import FPS, Game, filmed_times, posed
from courtside.simulation.game.recordings import RATE, WINDUP_SECONDS, Recording, possessions
from courtside.simulation.movement import PEOPLE, TEAM, Movement, Part
from courtside.simulation.runners import RUN, stride_rate, unit
from courtside.simulation.script import Beat, Script

_LEAP_METRES = {Action.LAYUP: 0.55, Action.REBOUND: 0.25}


def replay_game(seconds: float, recordings: Sequence[Recording], rng: np.random.Generator) -> Game:
    """Up to so much of one of them, mirrored at random."""
    lengths = np.array([recording.tracking.time[-1] for recording in recordings])
    chosen = rng.choice(len(lengths), p=lengths / lengths.sum())
    (logged, players, ball, height), holder, actions = recordings[chosen]
    mirror = rng.choice([-1, 1], 2) * [1, 1j]
    players, ball = (np.stack([v.real, v.imag], -1) @ mirror for v in (players, ball))

    heights = rng.uniform(1.85, 2.02) + rng.uniform(-0.12, 0.12, PEOPLE)
    path = CubicSpline(logged, _path(players, ball, holder, rng))
    movement = Movement(Script((), logged[-1], 1), tuple(map(_part, actions)), heights, path)
    count = int(min(seconds, logged[-1]) * FPS)
    time = rng.uniform(0, logged[-1] - count / FPS) + np.arange(count) / FPS
    shown = filmed_times(time, rng)
    samples = np.rint(shown * RATE).astype(int)
    ball = lift(np.interp(shown, logged, ball), np.interp(shown, logged, height))
    grips = [(logged[r.start], logged[r.stop - 1], holder[r.start]) for r in possessions(holder)]
    defending = 1 - TEAM[holder[hold(holder != NONE)][samples], None]
    guard = (defending == TEAM) & (np.abs(movement.at(shown).velocity) < RUN)
    bodies = posed(movement, grips, ball, shown, guard, rng)
    actions = [action for action in actions if action.end > time[0] and action.start < time[-1]]
    return Game(time, bodies, heights, np.ones(PEOPLE, bool), ball, holder[samples], actions, 0)


def _path(
    players: np.ndarray, ball: np.ndarray, holder: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """(T, 3, people), as in `Movement`. Referees are added, and where everybody looks."""
    side = np.tanh(gaussian_filter1d(ball.real, 1.5 * RATE, mode="nearest") / 4)
    place = np.column_stack([players, side * (HALF_LENGTH + 0.5) + 4j, side * 5 - 7j])
    velocity, to_the_ball = np.gradient(place, axis=0) * RATE, ball[:, None] - place
    to_the_basket = np.sign(side)[:, None] * RIM_X - place
    holds = holder[:, None] == np.arange(PEOPLE)
    look = np.where(holds, unit(to_the_basket) + 4 * to_the_ball, unit(to_the_ball))
    look = gaussian_filter1d(look + velocity * np.abs(velocity) / 4, 0.15 * RATE, axis=0)
    strides = rng.random(PEOPLE) + stride_rate(velocity).cumsum(0) / RATE
    return np.stack([place, np.unwrap(np.angle(look), axis=0), 2 * np.pi * strides], 1)


def _part(timed: TimedAction) -> Part:
    action, start, end, actor, *_ = timed
    windup, leap = WINDUP_SECONDS.get(action, 0.55), _LEAP_METRES.get(action, 0.3)
    action = Action.JUMP_SHOT if action is Action.SHOT else action
    return Part(Beat(action, start, end, windup=windup, leap=leap), actor)
