"""What happens in tracking data: who has the ball, and each dribble, pass, shot and rebound."""

from collections.abc import Iterator
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from courtside.basketball.actions import Action
from courtside.cache.labels import NONE, PLAYERS
from courtside.cache.timeline import runs
from courtside.corpus.tracking import Tracking
from courtside.simulation.court import BALL_RADIUS, HALF_LENGTH, RIM_X
from courtside.simulation.game.ball_handler import TimedAction
from courtside.simulation.movement import TEAM

RATE = 20
"""Samples a second of a recording."""
MAX_BOUNCE_METRES, MIN_DROP_METRES = 0.8, 0.22
"""Of the lowest sample of a bounce, which is seldom on the floor."""
HOLDING_METRES, HOLDING_SPEED, REACH_METRES, REACH_SPREAD_METRES = 0.85, 5.5, 2.5, 0.35
"""A holder is about so near the ball, so much slower or faster, and reaches so high."""
MAX_HOLDING_COST, LOOSE_COST = 12.0, 2.6
"""For a sample."""
RELEASE_COST, REGAIN_COST, CATCH_COST, TURNOVER_COST = 1.0, 2.0, 5.0, 22.0
RIM_METRES, AT_THE_RIM_HEIGHT, NOBODYS_HEIGHT = 0.75, 2.75, 2.9
UNDER_THE_RING_METRES, BASELINE_METRES = 0.4, HALF_LENGTH - 0.3
FUMBLE_SECONDS, MAX_PASS_SECONDS, MAX_REBOUND_SECONDS, INBOUND_SECONDS = 0.8, 2.0, 3.0, 5.0
BOUNCE_SECONDS, MAX_BOUNCE_GAP_SECONDS = 0.5, 1.4
"""A dribble lasts so long round a bounce, and ends at a longer gap."""
LAYUP_METRES, JUMP_SHOT_METRES = 2.2, 4.6
"""Between these, the kind of shot is left open."""
WINDUP_SECONDS = {Action.LAYUP: 0.75, Action.SHOT: 0.6, Action.JUMP_SHOT: 0.6}


class Recording(NamedTuple):
    tracking: Tracking
    holder: np.ndarray
    actions: list[TimedAction]
    """A shot has no outcome, since the log's path through the ring is too rough to teach one."""


def read_recording(tracking: Tracking) -> Recording:
    fine, bounces = _upsampled(tracking)
    holder = _holders(fine)
    for first, second in pairwise(possessions(holder)):
        gap = slice(first.stop, second.start)
        is_brief = gap.stop - gap.start < FUMBLE_SECONDS * RATE and not _at_the_rim(fine)[gap].any()
        if is_brief and holder[first.start] == holder[second.start]:
            holder[gap] = holder[first.start]
    held, actions = possessions(holder), list[TimedAction]()
    for run, following in zip_longest(held, held[1:]):
        start, end = fine.time[[run.start, run.stop - 1]]
        actions += _dribbles(bounces, start, end, int(holder[run.start]))
        actions += _after_release(
            fine, holder, run.stop - 1, following.start if following else None
        )
    return Recording(fine, holder, actions)


def possessions(holder: np.ndarray) -> list[slice]:
    return [run for run in runs(holder) if holder[run.start] != NONE]


def _upsampled(tracking: Tracking) -> tuple[Tracking, np.ndarray]:
    """And the times of the bounces. Mirrored in the floor at each, the ball's path is smooth."""
    time, players, ball, height = tracking
    above, sign, bounces = (height - BALL_RADIUS).clip(0), np.ones(len(time)), []
    for low in find_peaks(-height, -MAX_BOUNCE_METRES, prominence=MIN_DROP_METRES)[0]:
        before = low - (height[low - 1] <= height[low + 1])
        sign[before + 1 :] *= -1
        share = above[before] / (above[before] + above[before + 1] + 1e-6)
        bounces.append(time[before] + share * (time[before + 1] - time[before]))
    fine = np.arange(0, time[-1], 1 / RATE)
    # A spline would swing the ball past its catcher.
    flat = PchipInterpolator(time, np.column_stack([ball.real, ball.imag]))(fine) @ [1, 1j]
    height = np.abs(CubicSpline(time, above * sign)(fine)) + BALL_RADIUS
    return Tracking(fine, CubicSpline(time, players)(fine), flat, height), np.array(bounces)


def _holders(tracking: Tracking) -> np.ndarray:
    """The cheapest path through twenty states: each player holds the ball, or last held it."""
    _, players, ball, height = tracking
    apart = players - ball[:, None]
    speed = np.abs(gaussian_filter1d(np.gradient(apart, axis=0), 0.1 * RATE, axis=0)) * RATE
    too_high = (height[:, None] - REACH_METRES).clip(0) / REACH_SPREAD_METRES
    holding = (np.abs(apart) / HOLDING_METRES) ** 2 + (speed / HOLDING_SPEED) ** 2 + too_high**2
    costs = np.hstack([holding.clip(max=MAX_HOLDING_COST), np.full(holding.shape, LOOSE_COST)])

    is_self, team = np.eye(PLAYERS, dtype=bool), TEAM[:PLAYERS]
    stays = np.where(is_self, 0, np.inf)
    catches = np.select([is_self, team[:, None] == team], [REGAIN_COST, CATCH_COST], TURNOVER_COST)
    usual, high = (
        np.block([[stays, stays + RELEASE_COST], [catches, loose]])
        for loose in (stays, 1e-3 * ~is_self)
    )
    total, previous = costs[0], np.zeros(costs.shape, int)
    for sample in range(1, len(costs)):
        # After a shot, the ball is no team's.
        ways = total[:, None] + (high if height[sample] > NOBODYS_HEIGHT else usual)
        previous[sample], total = ways.argmin(0), ways.min(0) + costs[sample]
    states = [total.argmin()]
    for choices in previous[:0:-1]:
        states.append(choices[states[-1]])
    return np.array([state if state < PLAYERS else NONE for state in reversed(states)])


def _dribbles(bounces: np.ndarray, start: float, end: float, player: int) -> Iterator[TimedAction]:
    bounces = bounces[(start < bounces) & (bounces < end)]
    for chain in np.split(bounces, np.flatnonzero(np.diff(bounces) > MAX_BOUNCE_GAP_SECONDS) + 1):
        if len(chain):
            span = max(chain[0] - BOUNCE_SECONDS, start), min(chain[-1] + BOUNCE_SECONDS, end)
            yield TimedAction(Action.DRIBBLE, *span, player)


def _after_release(
    tracking: Tracking, holder: np.ndarray, release: int, catch: int | None
) -> Iterator[TimedAction]:
    """Between two samples. Plays last as long round them as those of simulated games do."""
    time, player = tracking.time, int(holder[release])
    at_the_rim = time[release:catch][_at_the_rim(tracking)[release:catch]]
    if len(at_the_rim):
        metres = _from_the_rim(tracking.players[release])[player]
        kind = (Action.LAYUP, Action.SHOT, Action.JUMP_SHOT)[
            np.searchsorted([LAYUP_METRES, JUMP_SHOT_METRES], metres)
        ]
        yield TimedAction(kind, time[release] - WINDUP_SECONDS[kind], at_the_rim[0] + 0.55, player)
    if catch is None:
        return
    catcher, caught = int(holder[catch]), time[catch]
    is_kept = TEAM[catcher] == TEAM[player]
    if len(at_the_rim):
        is_soon = caught - at_the_rim[-1] < MAX_REBOUND_SECONDS
        if is_soon and (is_kept or not _was_made(tracking, round(at_the_rim[-1] * RATE), catch)):
            yield TimedAction(Action.REBOUND, caught - 0.55, caught + 0.5, catcher)
    elif catcher != player and caught - time[release] < MAX_PASS_SECONDS:
        if is_kept:
            yield TimedAction(Action.PASS, time[release] - 0.35, caught + 0.3, player)
        else:
            yield TimedAction(Action.STEAL, caught - 0.6, caught + 0.4, catcher)


def _was_made(tracking: Tracking, last_at_the_rim: int, catch: int) -> bool:
    """The ball drops under the ring, or is then taken to the baseline."""
    dropped = last_at_the_rim + np.argmax(tracking.ball_height[last_at_the_rim:] < REACH_METRES)
    carried = tracking.ball[catch : catch + round(INBOUND_SECONDS * RATE)]
    is_under = _from_the_rim(tracking.ball[dropped]) < UNDER_THE_RING_METRES
    return bool(is_under or np.abs(carried.real).max() > BASELINE_METRES)


def _at_the_rim(tracking: Tracking) -> np.ndarray:
    is_near = _from_the_rim(tracking.ball) < RIM_METRES
    return is_near & (tracking.ball_height > AT_THE_RIM_HEIGHT)


def _from_the_rim(places: np.ndarray) -> np.ndarray:
    """The nearer one."""
    return np.hypot(np.abs(places.real) - RIM_X, places.imag)
