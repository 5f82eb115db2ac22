"""One path for the ball through a camera shot, chosen among candidates and flights."""

from dataclasses import dataclass

import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Detections, Specks
from courtside.cache.timeline import hold
from courtside.perception.camera import pan_so_far
from courtside.perception.decoys import on_a_head, stillness
from courtside.perception.flights import find_flights
from courtside.perception.geometry import centres, distance

EVEN_ODDS = 0.25
"""A candidate with a higher score adds to a path's worth, and one with a lower score takes away."""

WANDER = 0.44
"""How far the ball typically gets in a second, in picture heights, taken as a random walk."""

STILL, SURELY_STILL = 4.0, 0.5
"""The cost of a candidate's stillness, and the stillness from which it is never the ball."""

BARELY_STILL = 0.1
"""Only candidates with less stillness can be part of a flight."""

HEAD = 0.7
"""The cost of a candidate where someone's head is. A shooter's ball is there only briefly."""

RESTART = 3.0
"""The cost of picking up the ball somewhere else. A lone candidate is never worth it."""

MISS = 0.15
"""The cost of each sample that a path passes unseen."""

CHANCE_FLIGHT = 5.0
"""Clutter lines up into flights of about this worth. Only what is above it counts for a path."""


@dataclass(frozen=True)
class BallPath:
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
    specks: Specks | None = None,
) -> BallPath:
    """Gaps of up to `gap` seconds within one stretch of the path are filled in a straight line.

    With `specks`, flights are sought too, and filled along their arcs. The samples' times need
    not be evenly spaced.
    """
    still = stillness(detections, time, camera_affine, aspect)
    usable, pan = (
        (detections.kind == Kind.BALL) & (still < SURELY_STILL),
        pan_so_far(camera_affine, time),
    )
    worth = np.log(detections.score[usable] / EVEN_ODDS)
    worth -= (STILL * still + HEAD * on_a_head(detections))[usable]
    points, sure = centres(detections.boxes[usable]), np.ones(len(worth), bool)
    parts = [(np.nonzero(usable)[0], points, worth, sure, np.full(len(worth), NONE))]
    moving = usable & (still < BARELY_STILL)
    flights = [] if specks is None else find_flights(detections, specks, moving, time, pan, aspect)
    for number, flight in enumerate(flights):
        share = flight.seen * (flight.worth - CHANCE_FLIGHT) / flight.seen.sum()
        parts.append(
            (flight.samples, flight.points, share, flight.seen, np.full(len(share), number))
        )
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    samples, points, worth, sure, arcs = (column[order] for column in columns)

    position = np.zeros((len(detections), 2))
    seen, known = np.zeros((2, len(detections)), bool)
    for stretch in _best_stretches(samples, points - pan[samples], worth, arcs, time, gap, aspect):
        own = samples[stretch]
        span = np.arange(own[0], own[-1] + 1)
        for axis in range(2):
            position[span, axis] = np.interp(time[span], time[own], points[stretch, axis])
        seen[own], known[span] = sure[stretch], True
    return BallPath(position[hold(known)], seen, known & ~seen)


def _best_stretches(
    samples: np.ndarray,
    points: np.ndarray,
    worth: np.ndarray,
    arcs: np.ndarray,
    time: np.ndarray,
    gap: float,
    aspect: float,
) -> list[list[int]]:
    """The chains of candidates, one after another in time, with the greatest total worth."""
    total = np.zeros(len(samples))
    previous, linked = np.full(len(samples), -1), np.zeros(len(samples), bool)
    leader = np.full(len(samples) + 1, -1)
    """The best candidate to end on among the first n, or -1 if it is best to have none."""
    earliest = np.searchsorted(time, time - gap - 1e-6) - 1
    for candidate, sample in enumerate(samples):
        first, end = np.searchsorted(samples, [earliest[sample], sample])
        previous[candidate] = leader[end]
        best = (total[leader[end]] if leader[end] >= 0 else 0) - RESTART
        if end > first:
            before = samples[first:end]
            moved = distance(points[first:end], points[candidate], aspect) / WANDER
            # A flight has accounted for its own speed.
            moved *= (arcs[first:end] != arcs[candidate]) | (arcs[candidate] == NONE)
            seconds = time[sample] - time[before]
            cost = moved**2 / seconds / 2 + MISS * (sample - before - 1)
            through = total[first:end] - cost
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
