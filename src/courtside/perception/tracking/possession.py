"""Who has the ball, and which team attacks."""

import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.timeline import hold, runs
from courtside.perception.ball.path import BallPath
from courtside.perception.geometry import centres, distance, sizes

ARM_REACH_HEIGHTS = 0.08
"""How far outside a player's box the ball may be, as a share of the box's height."""

MIN_HOLD_SECONDS = 0.3
"""A ball that is near a player for less is flying past."""

HYSTERESIS_HEIGHTS = 0.15
"""Another player must be nearer by this many body heights to take the ball from its holder."""


def find_holders(
    boxes_xyxy: np.ndarray, player_tracks: np.ndarray, ball: BallPath, fps: float, aspect: float
) -> np.ndarray:
    """(T,): the slot of the player nearest the ball, while it stays within reach."""
    height = sizes(boxes_xyxy)[..., 1].clip(1e-6)
    point = ball.position[:, None]
    outside = distance(point, point.clip(boxes_xyxy[..., :2], boxes_xyxy[..., 2:]), aspect)
    known = (ball.seen | ball.filled)[:, None]
    in_reach = (player_tracks != NONE) & (outside <= ARM_REACH_HEIGHTS * height) & known
    away = np.where(in_reach, distance(point, centres(boxes_xyxy), aspect) / height, np.inf)

    slots, tracks = np.full((2, len(away)), NONE)
    for sample in np.flatnonzero(in_reach.any(1)):
        had_it = player_tracks[sample] == tracks[sample - 1]
        slots[sample] = (away[sample] - HYSTERESIS_HEIGHTS * had_it).argmin()
        tracks[sample] = player_tracks[sample, slots[sample]]
    for run in runs(tracks):
        if (run.stop - run.start) / fps < MIN_HOLD_SECONDS - 1e-6:
            slots[run] = NONE
    return slots


def attacking_team(holders: np.ndarray, teams: np.ndarray) -> np.ndarray:
    """(T,): the team that last held the ball, and none before anyone has."""
    held = holders != NONE
    latest = hold(held)
    return np.where(np.logical_or.accumulate(held), teams[latest, holders[latest]], NONE)
