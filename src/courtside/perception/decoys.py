"""Telling ball candidates that never move, such as heads and logos, from the ball."""

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections
from courtside.perception.geometry import centres, distance
from courtside.perception.kits import SURE_PLAYER

LAGS = (0.3, 0.5, 0.7, 0.9, 1.1)
"""A candidate is sought at its own place this many seconds earlier and later."""

SAME_PLACE = 0.015
"""In picture heights: about half a ball."""

IN_HANDS = 0.25
"""Stillness counts for this much inside a player's box, where the ball may just be held."""


def stillness(
    detections: Detections, camera_affine: np.ndarray, fps: float, aspect: float
) -> np.ndarray:
    """(T, boxes): how often a ball candidate is found again where it was, from 0 to 1.

    A place is fixed either in the arena or, as a broadcaster's logo is, on the screen.
    """
    is_ball, points = detections.kind == Kind.BALL, centres(detections.boxes)
    found, sought = np.zeros((2, *is_ball.shape))
    carried, steps = points, 0
    for lag in sorted({max(round(seconds * fps), 1) for seconds in LAGS}):
        if lag >= len(points):
            break
        for step in range(steps, lag):
            carried, affine = carried[:-1], camera_affine[step:-1]
            carried = carried + (carried @ affine[..., :2].mT + affine[:, None, :, 2]) / fps
        steps = lag
        # A loop over boxes keeps memory linear in them, for shots that last a whole game.
        earlier, later = np.zeros((2, *is_ball[lag:].shape), bool)
        for box in np.flatnonzero(is_ball.any(0)):
            places = np.stack([carried[:, box], points[:-lag, box]])[:, :, None]
            same = (distance(places, points[lag:], aspect) < SAME_PLACE).any(0)
            same &= is_ball[:-lag, box, None] & is_ball[lag:]
            earlier[:, box] = same.any(1)
            later |= same
        found[:-lag] += earlier
        found[lag:] += later
        sought[:-lag] += 1
        sought[lag:] += 1
    return found / sought.clip(1) * np.where(_inside_a_player(detections), IN_HANDS, 1)


def _inside_a_player(detections: Detections) -> np.ndarray:
    players = (detections.kind == Kind.PLAYER) & (detections.score >= SURE_PLAYER)
    points, boxes = centres(detections.boxes)[:, :, None], detections.boxes[:, None]
    inside = ((boxes[..., :2] <= points) & (points <= boxes[..., 2:])).all(-1)
    return (inside & players[:, None]).any(-1)
