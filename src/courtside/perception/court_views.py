"""Whether a picture shows the court: by a hoop, or by the floor that its people stand on."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from courtside.cache.labels import Kind
from courtside.perception.detector.ball_window import MAX_BACKGROUND_HEIGHT
from courtside.perception.detector.detector import CourtDetector
from courtside.perception.geometry import look_up, sizes
from courtside.perception.hoop.rim_finder import RimFinder
from courtside.perception.tracking.kits import is_confident_person, to_lab
from courtside.video.picture import resized

SURE_DETECTED_RIM, SURE_RING, POSSIBLE_RING = 0.6, 0.55, 0.45
"""Confidences. In other sports, the detector's rims and the rim finder's rings reach 0.5."""
AROUND_THE_FEET = np.mgrid[-0.5:1.5:5j, 0.95:1.1:3j].reshape(2, -1).T
"""Points, in shares of a person's box."""
MIN_WIDE_PEOPLE, CLOSE_UP_HEIGHT = 4, 0.7
CLOSE_UP_SIZE = 576
"""For the rim finder. A hoop in play behind so near a player is large."""
FLOOR_LAB_WEIGHT, SAME_FLOOR_DISTANCE, MIN_SAME_FLOOR_SHARE = np.array([0.5, 1, 1]), 10.0, 0.06
"""A court has paint, logos and reflections, so two views of it share only some of their colours."""


class Shows(IntEnum):
    SOMETHING_ELSE = 0
    PERHAPS_PLAY = 1
    """A faint hoop, one behind a close-up, or a workout, whose hoop may be found only later."""
    COURT = 2


class Look(NamedTuple):
    hoop_confidence: float
    is_close_up: bool
    floor: np.ndarray
    """(people, 3): CIELAB round the feet of each. Empty unless the view is wide."""
    is_workout: bool
    """Whether it could be: a few whole people, who are too few to tell the floor by."""

    @property
    def has_sure_hoop(self) -> bool:
        return self.hoop_confidence >= SURE_RING

    def shows(self, court_floor: np.ndarray) -> Shows:
        """`court_floor` is from the same video's looks with a sure hoop."""
        apart = cdist(self.floor * FLOOR_LAB_WEIGHT, court_floor * FLOOR_LAB_WEIGHT)
        is_alike = np.count_nonzero(apart < SAME_FLOOR_DISTANCE) > MIN_SAME_FLOOR_SHARE * apart.size
        if is_alike or (self.has_sure_hoop and not self.is_close_up):
            return Shows.COURT
        is_possible = self.hoop_confidence >= POSSIBLE_RING or self.is_workout
        return Shows.PERHAPS_PLAY if is_possible else Shows.SOMETHING_ELSE


def look_for_court(picture: np.ndarray, detector: CourtDetector, finder: RimFinder) -> Look:
    [detected] = detector.find_people([picture])
    heights = sizes(detected.boxes_xyxy)[:, 1]
    is_close_up = bool((heights >= CLOSE_UP_HEIGHT).any())
    confidence = detected.scores[detected.kinds == Kind.RIM].max(initial=0)
    if confidence < SURE_DETECTED_RIM:
        seen = resized(picture, CLOSE_UP_SIZE) if is_close_up else picture
        confidence = finder(seen).ring_score.max()
    is_person = is_confident_person(detected.kinds, detected.scores)
    whole = detected.boxes_xyxy[is_person & (heights < MAX_BACKGROUND_HEIGHT)]
    is_wide = len(whole) >= MIN_WIDE_PEOPLE
    floor = _floor_colours(picture, whole if is_wide else whole[:0])
    is_workout = not is_wide and 0 < len(whole) == is_person.sum()
    return Look(float(confidence), is_close_up, floor, is_workout)


def _floor_colours(picture: np.ndarray, boxes_xyxy: np.ndarray) -> np.ndarray:
    points = boxes_xyxy[:, None, :2] + AROUND_THE_FEET * sizes(boxes_xyxy)[:, None]
    return np.median(to_lab(look_up(picture, points)), 1)
