"""One path for the ball through a camera shot, chosen among the candidates."""

from dataclasses import dataclass

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections, Record
from courtside.cache.timeline import hold
from courtside.perception.ball.decoys import on_a_head, stillness, too_large
from courtside.perception.geometry import centres, distance, sizes
from courtside.perception.motion.camera import pan_so_far

NEUTRAL_CONFIDENCE = 0.25
"""A candidate with a higher score adds to a path's score, and one with a lower score takes away."""

RANDOM_WALK_SPEED = 0.44
"""How far the ball typically gets in a second, in picture heights, taken as a random walk."""

STILLNESS_COST, MAX_STILLNESS = 4.0, 0.5
"""A stiller candidate is never the ball."""

HEAD_COST = 0.7
"""For a candidate where someone's head is. A shooter's ball is there only briefly."""

SIZE_COST = 1.0
"""For a candidate that is too large for the player it is on."""

GROWTH_COST, MAX_GROWTH_COST = 4.0, 2.0
"""For the squared logarithm of a change in size. In a gym, other balls are further away."""

RESTART_COST = 3.0
"""For picking up the ball somewhere else. A lone candidate is never worth it."""

MISS_COST = 0.15
"""For each sample that a path passes unseen."""


@dataclass(frozen=True)
class BallPath(Record):
    position: np.ndarray
    """(T, 2). Where neither seen nor filled, the last position is held; zero if never seen."""
    seen: np.ndarray
    filled: np.ndarray


def find_ball(
    detections: Detections,
    time: np.ndarray,
    camera_affine: np.ndarray,
    aspect: float,
    gap: float,
) -> BallPath:
    """Gaps of up to `gap` seconds within one stretch of the path are filled in a straight line.

    Times may be uneven.
    """
    still = stillness(detections, time, camera_affine, aspect)
    usable = (detections.kind == Kind.BALL) & (still < MAX_STILLNESS)
    pan = pan_so_far(camera_affine, time)
    gains = np.log(detections.score[usable] / NEUTRAL_CONFIDENCE)
    gains -= (STILLNESS_COST * still + HEAD_COST * on_a_head(detections))[usable]
    gains -= SIZE_COST * too_large(detections)[usable]
    samples, points = np.nonzero(usable)[0], centres(detections.boxes[usable])

    position = np.zeros((len(detections), 2))
    seen, known = np.zeros((2, len(detections)), bool)
    log_sizes = np.log(sizes(detections.boxes[usable])[:, 1])
    for stretch in _best_stretches(
        samples, points - pan[samples], log_sizes, gains, time, gap, aspect
    ):
        on_path = samples[stretch]
        span = np.arange(on_path[0], on_path[-1] + 1)
        for axis in range(2):
            position[span, axis] = np.interp(time[span], time[on_path], points[stretch, axis])
        seen[on_path] = known[span] = True
    return BallPath(position[hold(known)], seen, known & ~seen)


def _best_stretches(
    samples: np.ndarray,
    points: np.ndarray,
    log_sizes: np.ndarray,
    gains: np.ndarray,
    time: np.ndarray,
    gap: float,
    aspect: float,
) -> list[list[int]]:
    """The chains of candidates, one after another in time, with the greatest total gain."""
    total = np.zeros(len(samples))
    previous, linked = np.full(len(samples), -1), np.zeros(len(samples), bool)
    leader = np.full(len(samples) + 1, -1)
    """The best candidate to end on among the first n, or -1 if it is best to have none."""
    earliest = np.searchsorted(time, time - gap - 1e-6) - 1
    for candidate, sample in enumerate(samples):
        first, end = np.searchsorted(samples, [earliest[sample], sample])
        previous[candidate] = leader[end]
        best = (total[leader[end]] if leader[end] >= 0 else 0) - RESTART_COST
        if end > first:
            before = samples[first:end]
            moved = distance(points[first:end], points[candidate], aspect) / RANDOM_WALK_SPEED
            seconds = time[sample] - time[before]
            cost = moved**2 / seconds / 2 + MISS_COST * (sample - before - 1)
            growth = log_sizes[first:end] - log_sizes[candidate]
            cost += (GROWTH_COST * growth**2).clip(max=MAX_GROWTH_COST)
            through = total[first:end] - cost
            if through.max() > best:
                best, previous[candidate] = through.max(), first + through.argmax()
                linked[candidate] = True
        total[candidate] = best + gains[candidate]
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
