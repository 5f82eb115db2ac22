"""One path for the ball through a camera shot, chosen among the detector's candidates."""

from dataclasses import dataclass

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections
from courtside.cache.timeline import hold
from courtside.perception.camera import camera_velocity
from courtside.perception.decoys import stillness
from courtside.perception.geometry import centres, distance

EVEN_ODDS = 0.25
"""A candidate with a higher score adds to a path's worth, and one with a lower score takes away."""

BRISK = 1.4
"""A speed, in picture heights a second, that costs as much as a fair candidate is worth."""

STILL = 2.5
"""The cost of a candidate that never moves."""

RESTART = 3.0
"""The cost of picking up the ball somewhere else. A lone candidate is never worth it."""

MISS = 0.15
"""The cost of each sample that a path passes unseen."""


@dataclass(frozen=True)
class BallPath:
    position: np.ndarray
    """(T, 2). Where neither seen nor filled, the last position is held; zero if never seen."""
    seen: np.ndarray
    filled: np.ndarray


def find_ball(
    detections: Detections, camera_affine: np.ndarray, fps: float, aspect: float, gap: float
) -> BallPath:
    """Gaps of up to `gap` seconds within one stretch of the path are filled in a straight line."""
    candidates = detections.kind == Kind.BALL
    samples, points = np.nonzero(candidates)[0], centres(detections.boxes[candidates])
    # Summing the camera's motion at the picture's centre lays all candidates on one panorama.
    pan = np.array([camera_velocity(affine, np.full(2, 0.5)) for affine in camera_affine]) / fps
    on_panorama = points - (np.cumsum(pan, axis=0) - pan)[samples]
    worth = np.log(detections.score[candidates] / EVEN_ODDS)
    worth -= STILL * stillness(detections, camera_affine, fps, aspect)[candidates]

    position = np.zeros((len(detections), 2))
    seen, known = np.zeros((2, len(detections)), bool)
    for stretch in _best_stretches(samples, on_panorama, worth, round(gap * fps) + 1, fps, aspect):
        span = np.arange(samples[stretch[0]], samples[stretch[-1]] + 1)
        for axis in range(2):
            position[span, axis] = np.interp(span, samples[stretch], points[stretch, axis])
        seen[samples[stretch]], known[span] = True, True
    return BallPath(position[hold(known)], seen, known & ~seen)


def _best_stretches(
    samples: np.ndarray,
    points: np.ndarray,
    worth: np.ndarray,
    reach: int,
    fps: float,
    aspect: float,
) -> list[list[int]]:
    """The chains of candidates, one after another in time, with the greatest total worth."""
    total = np.zeros(len(samples))
    previous, linked = np.full(len(samples), -1), np.zeros(len(samples), bool)
    leader = np.full(len(samples) + 1, -1)
    """The best candidate to end on among the first n, or -1 if it is best to have none."""
    for candidate, sample in enumerate(samples):
        first, end = np.searchsorted(samples, [sample - reach, sample])
        previous[candidate] = leader[end]
        best = (total[leader[end]] if leader[end] >= 0 else 0) - RESTART
        if end > first:
            steps = sample - samples[first:end]
            speed = distance(points[first:end], points[candidate], aspect) * fps / steps
            through = total[first:end] - steps * (speed / BRISK) ** 2 / 2 - MISS * (steps - 1)
            if through.max() > best:
                best, previous[candidate] = through.max(), first + through.argmax()
                linked[candidate] = True
        total[candidate] = best + worth[candidate]
        to_beat = total[leader[candidate]] if leader[candidate] >= 0 else 0
        leader[candidate + 1] = candidate if total[candidate] > to_beat else leader[candidate]

    stretches: list[list[int]] = []
    candidate, continues = leader[-1], False
    while candidate >= 0:
        if not continues:
            stretches.append([])
        stretches[-1].append(candidate)
        candidate, continues = previous[candidate], linked[candidate]
    return [stretch[::-1] for stretch in reversed(stretches)]
