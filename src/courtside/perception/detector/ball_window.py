"""Where the ball can be between two key samples, in which the whole picture was searched."""

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections
from courtside.perception.geometry import WHOLE_PICTURE, centres, is_cut_off, sizes
from courtside.perception.tracking.kits import is_confident_person

SURE_CONFIDENCE, RIVAL_CONFIDENCE = 0.5, 0.3
"""Both keys need a sure ball. The window then holds its rivals too."""
REACH = 0.09
"""Beyond them, in longer sides of the picture. A ball may bounce and be back by the next key."""
MAX_BACKGROUND_HEIGHT, MIN_BACKGROUND_PEOPLE = 0.45, 2
"""With so many people of at most this height, a picture is no close-up whoever stands in front."""


def ball_window(before: Detections, after: Detections, aspect: float) -> np.ndarray | None:
    """A box in fractions, or None in a break."""
    scores = np.array([key.score * (key.kind == Kind.BALL) for key in (before, after)])
    if scores.max(1).min() >= SURE_CONFIDENCE:
        places = centres(np.array([before.boxes, after.boxes]))[scores >= RIVAL_CONFIDENCE]
        reach = REACH * max(aspect, 1) / np.array([aspect, 1])
        return np.r_[places.min(0) - reach, places.max(0) + reach].clip(0, 1)
    is_break = _shows_no_play(before, aspect) and _shows_no_play(after, aspect)
    return None if is_break and scores.max() < SURE_CONFIDENCE else WHOLE_PICTURE


def _shows_no_play(key: Detections, aspect: float) -> bool:
    """No rim, and either nobody or a close-up."""
    people = key.boxes[is_confident_person(key.kind, key.score)]
    background = np.count_nonzero(sizes(people)[:, 1] < MAX_BACKGROUND_HEIGHT)
    is_close_up = bool(is_cut_off(people, aspect).any() and background < MIN_BACKGROUND_PEOPLE)
    return Kind.RIM not in key.kind and (is_close_up or not len(people))
