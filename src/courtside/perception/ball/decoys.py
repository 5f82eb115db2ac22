"""Telling the ball from candidates that give themselves away: still ones, heads and kits."""

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections
from courtside.perception.geometry import centres, distance, sizes
from courtside.perception.tracking.kits import MIN_PLAYER_CONFIDENCE

MIN_LAG_SECONDS, MAX_LAG_SECONDS = 0.3, 2.0
"""A candidate is sought at its own place this many seconds earlier and later."""

SAME_PLACE_RADIUS, CAMERA_ERROR_SHARE = 0.015, 0.04
"""In picture heights (half a ball), plus this share of the way that the camera has moved it."""

HELD_WEIGHT = 0.1
"""Stillness counts for this much while inside a player's box, where the ball may just be held."""

MAX_BALL_HEIGHTS = 0.25
"""Of a player. A ball is half of this."""


def stillness(
    detections: Detections, time: np.ndarray, camera_affine: np.ndarray, aspect: float
) -> np.ndarray:
    """(T, boxes): how often a ball candidate is found again where it was, from 0 to 1.

    A place is fixed either in the arena or, as a broadcaster's logo is, on the screen.
    """
    scores = detections.score * (detections.kind == Kind.BALL)
    # Only the columns that hold candidates are compared, each with each.
    order = np.argsort(-scores, 1, kind="stable")[:, : (scores > 0).sum(1).max()]
    rows = np.arange(len(time))[:, None]
    score, points = scores[rows, order], centres(detections.boxes)[rows, order]
    held = _within(points, detections, (Kind.PLAYER,), (0, 0, 1, 1)).max(-1)
    motion = camera_affine[:-1] * np.diff(time)[:, None, None]

    hits, tries = np.zeros((2, 2, *score.shape))
    carried = points
    for lag in range(1, len(time)):
        seconds = time[lag:] - time[:-lag]
        if seconds.min() > MAX_LAG_SECONDS or not score.size:
            break
        step = motion[lag - 1 :]
        carried = carried[:-1] + carried[:-1] @ step[..., :2].mT + step[:, None, :, 2]
        counts = (seconds >= MIN_LAG_SECONDS - 1e-6) & (seconds <= MAX_LAG_SECONDS)
        early, late = np.s_[:-lag, :, None], np.s_[lag:, None]
        slack = SAME_PLACE_RADIUS + CAMERA_ERROR_SHARE * distance(carried, points[:-lag], aspect)
        same = distance(carried[:, :, None], points[late], aspect) < slack[..., None]
        same |= distance(points[early], points[late], aspect) < SAME_PLACE_RADIUS
        weight = same * counts[:, None, None] * np.where(held[early] & held[late], HELD_WEIGHT, 1)
        # A faint mark at a place says little against a sure ball that passes it.
        ratio = score[late].clip(1e-9) / score[early].clip(1e-9)
        hits[0, :-lag] += (weight * np.sqrt(ratio.clip(max=1))).max(2)
        hits[1, lag:] += (weight / np.sqrt(ratio.clip(min=1))).max(1)
        tries[0, :-lag] += counts[:, None]
        tries[1, lag:] += counts[:, None]
    # A decoy that has just come into view, or is about to be hidden, is still on one side only.
    one_side = (hits / tries.clip(tries.max(initial=1) / 2)).max(0)
    result = np.zeros(scores.shape)
    result[rows, order] = np.maximum(one_side, hits.sum(0) / tries.sum(0).clip(1)) * (score > 0)
    return result


def on_a_head(detections: Detections) -> np.ndarray:
    """(T, boxes): a box's centre is where someone's head would be."""
    people = (Kind.PLAYER, Kind.REFEREE)
    return _within(centres(detections.boxes), detections, people, (0.1, 0, 0.9, 0.16)).max(-1)


def too_large(detections: Detections) -> np.ndarray:
    """(T, boxes): a box is on a player, and is more likely their shirt or shorts than a ball."""
    heights = sizes(detections.boxes)[..., 1]
    over = _within(centres(detections.boxes), detections, (Kind.PLAYER,), (0, 0, 1, 1))
    tallest = (over * heights[:, None]).max(-1)
    return (tallest > 0) & (heights > MAX_BALL_HEIGHTS * tallest)


def _within(
    points: np.ndarray, detections: Detections, kinds: tuple[Kind, ...], part: tuple[float, ...]
) -> np.ndarray:
    """(T, N, boxes): the points lie in that part (xyxy, in shares) of a sure box of these kinds."""
    confident = np.isin(detections.kind, kinds) & (detections.score >= MIN_PLAYER_CONFIDENCE)
    corner, size = detections.boxes[:, None, :, :2], sizes(detections.boxes)[:, None]
    low, high = corner + size * part[:2], corner + size * part[2:]
    inside = ((low <= points[:, :, None]) & (points[:, :, None] <= high)).all(-1)
    return inside & confident[:, None]
