"""The ball's path through a game, as the points where hands, rim and floor touch it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from courtside.cache.labels import NONE
from courtside.simulation.court import BALL_RADIUS, GRAVITY
from courtside.simulation.movement import Movement


class Waypoint(NamedTuple):
    time: float
    point: Sequence[float] | np.ndarray
    """In court metres, or from the holder's feet in body heights: ahead, to the left and up."""
    holder: int = NONE
    carried: bool = False
    """It stays in the holder's hands until the next waypoint. Otherwise it flies there."""


def grips(waypoints: Sequence[Waypoint]) -> list[tuple[float, float, int]]:
    """From when to when each holder has the ball, in hands or on the dribble."""
    spans: list[tuple[float, float, int]] = []
    for before, waypoint in zip((None, *waypoints), waypoints, strict=False):
        if before and before.holder == waypoint.holder != NONE:
            spans[-1] = spans[-1][0], waypoint.time, waypoint.holder
        elif waypoint.holder != NONE:
            spans.append((waypoint.time, waypoint.time, waypoint.holder))
    return spans


def trace(
    waypoints: Sequence[Waypoint], movement: Movement, time: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(T, 3) centres in metres, and (T,) holders."""
    times, points, holders, carried = map(np.array, zip(*waypoints, strict=True))
    last = (np.searchsorted(times, time, side="right") - 1).clip(0, len(waypoints) - 2)
    span = np.diff(times)[last].clip(1e-3)
    share = ((time - times[last]) / span).clip(0, 1)

    def between(ends: np.ndarray) -> np.ndarray:
        return ends[last] + share[:, None] * (ends[last + 1] - ends[last])

    touches = np.where((holders != NONE)[:, None], movement.beside(holders, times, points), points)
    flying = between(touches)
    flying[:, 2] += GRAVITY / 2 * span**2 * share * (1 - share)
    holder = np.where(holders[last] == holders[last + 1], holders[last], NONE)
    in_hands = (carried[last] & (holder != NONE))[:, None]
    ball = np.where(in_hands, movement.beside(holder, time, between(points)), flying)
    ball[:, 2] = ball[:, 2].clip(BALL_RADIUS)
    return ball, holder
