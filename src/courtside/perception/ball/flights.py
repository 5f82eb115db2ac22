"""Flights of the ball: motion blobs and faint candidates that line up on one arc under gravity."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections, MotionBlobs
from courtside.perception.geometry import body_heights, centres, sizes

# An arc's score is the sum of its points' scores, less their costs.
GRAVITY = 5.0
"""Body heights a second squared."""
MIN_SPEED, MAX_SPEED = 1.5, 9.0
"""Body heights a second, at a flight's fastest."""
SEED_SECONDS = (0.2, 0.4)
"""Any two points this far apart in time suggest an arc."""
FOLLOW_SECONDS = 1.3
"""To either side of an arc's seed."""
SEED_POINTS = 10
TOLERANCE_HEIGHTS = 0.055
"""How far a point typically lies off the arc."""
MISS_COST, HIDDEN_COST = 0.9, 0.3
"""Of a sample without a point: in the open, and on a person or out of the picture."""
ON_PERSON_SCORE = 0.25
CLUTTER_COST, CLUTTER_RADIUS_HEIGHTS, CLUTTER_SECONDS = 3.0, 0.3, (0.35, 1.2)
"""A blob loses this much if others are always so near."""
BEND_RANGE = (0.45, 2.0)
"""The range of an arc's fall, as a multiple of gravity's. A running head does not fall."""
MIN_FLIGHT_SCORE = 5.5
BLOCK_SAMPLES = 600
"""Searched at a time, so that memory stays flat."""


class Flight(NamedTuple):
    samples: np.ndarray
    """Consecutive."""
    points: np.ndarray
    """(samples, 2) fractions of the picture. Unseen ones are on the arc, and may be outside it."""
    seen: np.ndarray
    score: float


@dataclass(frozen=True)
class _Scene:
    """Places are x + iy in picture heights, with the camera's pan taken off."""

    time: np.ndarray
    places: np.ndarray
    """(T, points), the highest score first."""
    score: np.ndarray
    body: np.ndarray
    pan: np.ndarray
    people: np.ndarray
    """(T, boxes, 4) xyxy in picture heights."""
    aspect: float


def find_flights(
    detections: Detections,
    motion_blobs: MotionBlobs,
    usable: np.ndarray,
    time: np.ndarray,
    pan: np.ndarray,
    aspect: float,
) -> list[Flight]:
    """The flights of one camera shot, in order. `usable` marks the detections that may be a ball.

    `time` is when each frame was shown: the ball covers its own width in a hundredth of a second.
    """
    candidates = []
    for start in range(0, len(time), BLOCK_SAMPLES):
        block = np.arange(start, min(start + BLOCK_SAMPLES, len(time)))
        margin = (FOLLOW_SECONDS + CLUTTER_SECONDS[1] + 0.5) * np.array([-1, 1])
        part = slice(*np.searchsorted(time, time[block[[0, -1]]] + margin))
        scene = _lay_out(
            detections[part], motion_blobs[part], usable[part], time[part], pan[part], aspect
        )
        flights = (flight for n in block - part.start for flight in _flights_from(scene, n))
        candidates += [flight._replace(samples=flight.samples + part.start) for flight in flights]

    kept, passing = [], defaultdict[int, list[Flight]](list)
    for flight in sorted(candidates, key=lambda flight: -flight.score):
        if not any(_same(flight, other) for n in flight.samples for other in passing[n]):
            kept.append(flight)
            for n in flight.samples:
                passing[n].append(flight)
    return sorted(kept, key=lambda flight: flight.samples[0])


def _same(first: Flight, second: Flight) -> bool:
    """After a bounce, the next arc shares a point with the one before. Sharing more is a copy."""
    _, in_first, in_second = np.intersect1d(first.samples, second.samples, return_indices=True)
    return bool((np.abs(first.points[in_first] - second.points[in_second]).max(1) < 0.02).sum() > 1)


def _lay_out(
    detections: Detections,
    motion_blobs: MotionBlobs,
    usable: np.ndarray,
    time: np.ndarray,
    pan: np.ndarray,
    aspect: float,
) -> _Scene:
    is_person = np.isin(detections.kind, (Kind.PLAYER, Kind.REFEREE))
    margin = 0.08 * sizes(detections.boxes)[..., 1:] * [-1, -0.5, 1, 1]
    people = (detections.boxes * ([aspect, 1] * 2) + margin) * is_person[..., None]
    people = people[:, is_person.any(0)]
    to_complex = np.array([aspect, 1j])
    blobs, strength = motion_blobs.specks[..., :2] @ to_complex, motion_blobs.specks[..., 2]
    shift, body = pan @ to_complex, body_heights(detections)
    blobs = np.where(strength > 0, blobs, np.inf)
    clutter = np.maximum(_clutter(blobs, time, body), _clutter(blobs - shift[:, None], time, body))
    blob_score = (1.6 * strength).clip(max=2.5) - CLUTTER_COST * clutter
    blob_score = np.where(_on(people, blobs), ON_PERSON_SCORE, blob_score.clip(ON_PERSON_SCORE))
    blobs, blob_score = np.nan_to_num(blobs, posinf=0), blob_score * (strength > 0)
    box_score = usable * 2.2 * np.sqrt(detections.score)
    places = np.hstack([blobs, centres(detections.boxes) @ to_complex])
    score = np.hstack([blob_score, box_score])
    order = np.argsort(-score, 1, kind="stable")[:, : max((score > 0).sum(1).max(), 1)]
    places, score = (np.take_along_axis(values, order, 1) for values in (places, score))
    return _Scene(time, places - shift[:, None], score, body, shift, people, aspect)


def _clutter(places: np.ndarray, time: np.ndarray, body: np.ndarray) -> np.ndarray:
    """(T, N): how often there is another blob at the same place, a little earlier and later."""
    hits, tries = np.zeros(places.shape), np.zeros((len(time), 1))
    for lag in range(1, len(time)):
        seconds = np.median(time[lag:] - time[:-lag])
        if seconds > CLUTTER_SECONDS[1]:
            break
        if seconds >= CLUTTER_SECONDS[0]:
            with np.errstate(invalid="ignore"):
                apart = np.abs(places[:-lag, :, None] - places[lag:, None])
            near = apart < CLUTTER_RADIUS_HEIGHTS * body[lag:, None, None]
            hits[:-lag] += near.any(2)
            hits[lag:] += near.any(1)
            tries[:-lag] += 1
            tries[lag:] += 1
    return np.sqrt(hits / tries.clip(1))


def _on(people: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Whether (T, N) places lie in any of the (T, boxes, 4) boxes."""
    x, y = places.real[..., None], places.imag[..., None]
    x0, y0, x1, y1 = np.moveaxis(people[:, None], -1, 0)
    return ((x0 < x) & (x < x1) & (y0 < y) & (y < y1)).any(-1)


def _flights_from(scene: _Scene, sample: int) -> list[Flight]:
    """The best arc that is seeded at this sample, if its score is high enough."""
    since = scene.time - scene.time[sample]
    window = np.arange(*np.searchsorted(since, [-FOLLOW_SECONDS, FOLLOW_SECONDS]))
    later = np.searchsorted(since, np.array(SEED_SECONDS) - 0.03)
    later = later[later < len(since)]
    body, seconds = scene.body[sample], since[later][:, None, None]
    seeds = scene.places[:, :SEED_POINTS]
    first, second = seeds[sample, :, None], seeds[later, None]
    fall = 0.5j * GRAVITY * body
    velocity = (second - first) / seconds - fall * seconds
    good = scene.score[sample, :SEED_POINTS, None] * scene.score[later, None, :SEED_POINTS] > 0.5
    good &= np.abs(velocity) < MAX_SPEED * body
    if not good.any():
        return []
    arcs = np.column_stack(
        [np.broadcast_to(first, good.shape)[good], velocity[good], np.full(good.sum(), fall)]
    )
    powers, seed = since[window, None] ** np.arange(3), sample - window[0]
    gains, _ = _support(scene, window, powers @ arcs.T, body)
    arc = arcs[_best_spans(gains, seed)[2].argmax()]
    for refits_left in (2, 1, 0):
        gains, nearest = _support(scene, window, (powers @ arc)[:, None], body)
        [start], [stop], [score] = _best_spans(gains, seed)
        inliers = start + np.flatnonzero(gains[start:stop, 0] > 0)
        if len(inliers) < 3 or score < MIN_FLIGHT_SCORE / 2:
            return []
        if refits_left:
            arc = _refit(powers[inliers], scene.places[window[inliers], nearest[inliers, 0]], fall)
    span = np.arange(inliers[0], inliers[-1] + 1)
    speed = np.abs(arc[1] + 2 * arc[2] * powers[span, 1]).max() / body
    bend = arc[2].imag / fall.imag
    if score < MIN_FLIGHT_SCORE or speed < MIN_SPEED or not BEND_RANGE[0] < bend < BEND_RANGE[1]:
        return []
    places = powers @ arc
    places[inliers] = scene.places[window[inliers], nearest[inliers, 0]]
    places = (places + scene.pan[window])[span]
    points = np.column_stack([places.real / scene.aspect, places.imag])
    return [Flight(window[span], points, np.isin(span, inliers), float(score))]


def _support(
    scene: _Scene, window: np.ndarray, paths: np.ndarray, body: float
) -> tuple[np.ndarray, np.ndarray]:
    """(window, arcs) places -> what each sample adds to each arc, and the point that it uses."""
    off = np.abs(paths[..., None] - scene.places[window, None]) / (TOLERANCE_HEIGHTS * body)
    score = scene.score[window, None]
    gains = np.where(score > 0, score - off**2 / 2, -np.inf)
    on_screen = paths + scene.pan[window, None]
    hidden = _on(scene.people[window], on_screen) | (on_screen.imag < 0)
    return np.maximum(gains.max(-1), -np.where(hidden, HIDDEN_COST, MISS_COST)), gains.argmax(-1)


def _best_spans(gains: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each arc, the start, stop and score of the best run of samples that holds the seed."""
    totals = np.vstack([np.zeros(gains.shape[1]), gains.cumsum(0)])
    before, after = totals[: seed + 1], totals[seed + 1 :]
    return before.argmin(0), seed + 1 + after.argmax(0), after.max(0) - before.min(0)


def _refit(powers: np.ndarray, places: np.ndarray, fall: complex) -> np.ndarray:
    """Least squares. Depth and zoom bend an arc a little, so gravity is a prior and not a law."""
    prior = 0.02
    design = np.vstack([powers, [0, 0, prior]]).astype(complex)
    return np.linalg.lstsq(design, np.append(places, prior * fall))[0]
