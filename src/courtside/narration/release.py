"""Whose hands a shot left: the ball's arc, followed back to the players.

A ball is seldom seen while it is held, and nearly always once it flies.
"""

from itertools import combinations

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Entities
from courtside.narration.settings import FPS
from courtside.perception.geometry import centres, sizes
from courtside.perception.motion.camera import pan_so_far

FLIGHT_SECONDS = -0.1, 1.4
"""From a shot's start."""
RELEASE_SECONDS, RELEASE_SPREAD_SECONDS = 0.45, 0.3
MIN_ARC_SAMPLES, ARC_TOLERANCE_HEIGHTS = 4, 0.08
FALL_HEIGHTS = 2.0, 10.0
"""Gravity, in the heights of players nearer or further than the ball, a second squared."""
HANDS_SPREAD_HEIGHTS = 0.15
"""How far the ball is from the top of its shooter's box as it leaves."""
DRIFT_HEIGHTS_PER_SECOND = 0.5
"""The arc grows this much less certain before its first sample."""


def release_fits(
    people: Entities, camera_affine: np.ndarray, start: float, aspect: float
) -> dict[int, float]:
    """For a shot that begins `start` seconds into the records: from 0 to 1 for each track, or
    nothing if the ball shows no arc. A shooter may have been taken for a referee."""
    first, last = (max(round((start + seconds) * FPS), 0) for seconds in FLIGHT_SECONDS)
    people = people[first : last + 1]
    present, time = people.role != Kind.EMPTY, (first + np.arange(len(people))) / FPS - start
    if not present.any():
        return {}
    pan = pan_so_far(camera_affine[first : last + 1], time)
    heights, scale = sizes(people.boxes)[..., 1].clip(1e-3), np.array([aspect, 1])
    body = np.median(heights[present])
    seen = np.flatnonzero(people.ball_seen)
    arc = _find_arc(time[seen], (people.ball - pan)[seen] * scale / body)
    if arc is None:
        return {}
    curve, first_seen = arc
    ball = np.vander(time, 3) @ curve * body + pan * scale
    hands = np.dstack([centres(people.boxes)[..., 0], people.boxes[..., 1]]) * scale
    apart = np.linalg.norm(ball[:, None] - hands, axis=-1) / heights
    drift = DRIFT_HEIGHTS_PER_SECOND * (first_seen - time).clip(0)[:, None]
    spread = np.hypot(HANDS_SPREAD_HEIGHTS, drift)
    late = (time[:, None] - RELEASE_SECONDS) / RELEASE_SPREAD_SECONDS
    is_rising = 2 * curve[0, 1] * time + curve[1, 1] < 0
    fits = (
        np.exp(-((apart / spread) ** 2 + late**2) / 2)
        * HANDS_SPREAD_HEIGHTS
        / spread
        * is_rising[:, None]
    )
    tracks = np.unique(people.track[present])
    return {int(track): float(fits[people.track == track].max()) for track in tracks}


def _find_arc(time: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, float] | None:
    """The (3, 2) polynomial through the most points that falls as a ball does, and when the first
    of those was seen."""
    if len(time) < MIN_ARC_SAMPLES:
        return None
    powers, triples = np.vander(time, 3), np.array(list(combinations(range(len(time)), 3)))
    curves = np.linalg.solve(powers[triples], points[triples])
    misses = np.linalg.norm(powers @ curves - points, axis=-1) / ARC_TOLERANCE_HEIGHTS
    falls = (FALL_HEIGHTS[0] < 2 * curves[:, 0, 1]) & (2 * curves[:, 0, 1] < FALL_HEIGHTS[1])
    on_arc = misses[(falls * (1 - misses**2).clip(0).sum(1)).argmax()] < 1
    if not falls.any() or on_arc.sum() < MIN_ARC_SAMPLES:
        return None
    curve = np.zeros((3, 2))
    curve[1:, 0] = np.polyfit(time[on_arc], points[on_arc, 0], 1)
    curve[:, 1] = np.polyfit(time[on_arc], points[on_arc, 1], 2)
    return curve, float(time[on_arc][0])
