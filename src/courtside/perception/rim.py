"""The rim through a camera shot: of each sample's candidates, the one that stays in its place."""

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections
from courtside.cache.timeline import hold
from courtside.perception.geometry import centres, distance

SAME_PLACE = 0.06
"""Picture heights, with the camera's pan taken off."""
SECONDS = 1.0
"""Samples this near in time vouch for each other's candidates."""
SUPPORTED = 0.1
"""The least mean score over those samples. Something that flickers up once is no rim."""


def find_rim(
    detections: Detections, time: np.ndarray, pan: np.ndarray, aspect: float
) -> tuple[np.ndarray, np.ndarray]:
    """(T, 2) centres, held while unseen and zero if never seen, and (T,) whether it is seen."""
    scores = detections.score * (detections.kind == Kind.RIM)
    rows, order = np.arange(len(time)), np.argsort(-scores, 1, kind="stable")[:, :2]
    scores, points = (own[rows[:, None], order] for own in (scores, centres(detections.boxes)))
    still = points - pan[:, None]
    support = np.zeros(scores.shape)
    for sample in np.flatnonzero(scores.any(1)):
        near = slice(*np.searchsorted(time, time[sample] + np.array([-SECONDS, SECONDS])))
        same = distance(still[near, None], still[sample, :, None], aspect) < SAME_PLACE
        support[sample] = (same * scores[near, None]).max(2).mean(0) * (scores[sample] > 0)
    seen = support.max(1) >= SUPPORTED
    return (points[rows, support.argmax(1)] * seen[:, None])[hold(seen)], seen
