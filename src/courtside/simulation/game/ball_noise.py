"""The ball and the rim as perception reports them: lost, filled in, or something else."""

import numpy as np

from courtside.cache.labels import JOINTS, NONE
from courtside.cache.timeline import hold, runs
from courtside.perception.ball.path import BallPath
from courtside.perception.geometry import centres, sizes
from courtside.simulation.camera import in_picture
from courtside.simulation.game.director import FPS
from courtside.simulation.game.noise import bursts, jitter
from courtside.simulation.game.people_noise import People

_MAX_GAP_SAMPLES = 12
_LOOKALIKES = [
    JOINTS.index(name)
    for name in ("nose", "nose", "left_wrist", "right_wrist", "left_ankle", "left_hip")
]


def covered(
    ball: np.ndarray, ball_depth: np.ndarray, boxes: np.ndarray, depth: np.ndarray
) -> np.ndarray:
    """(T,): whether the ball has the middle of a body before it."""
    off = np.abs(ball[:, None] - centres(boxes)) / sizes(boxes).clip(1e-6)
    nearer = depth < ball_depth[:, None] - 0.1
    return ((off[..., 0] < 0.3) & (off[..., 1] < 0.42) & nearer).any(-1)


def noisy_ball(
    ball: np.ndarray,
    holder: np.ndarray,
    hidden: np.ndarray,
    people: People,
    body: np.ndarray,
    rng: np.random.Generator,
) -> BallPath:
    """`body` is a player's height as (2,) fractions of the picture's width and height."""
    count = len(ball)
    # How well the detector knows this ball. Flights are found by their motion, whatever it is.
    quality = rng.beta(2.0, 1.1) * (rng.random() > 0.06)
    seen = bursts((count,), 0.12 + 0.86 * quality, rng.uniform(2, 9), rng) & (quality > 0)
    inside = (people.boxes[..., :2] < ball[:, None]) & (ball[:, None] < people.boxes[..., 2:])
    in_the_open = inside.all(-1).sum(1) == 0
    for flight in runs(holder == NONE):
        if holder[flight.start] == NONE:
            _see_flight(seen[flight], in_the_open[flight], quality, rng)
    seen &= in_picture(ball) & ~(hidden & bursts((count,), 0.8, 3, rng))
    points = ball + body * rng.uniform(0.005, 0.04) * jitter(ball.shape, rng)

    for _ in range(rng.poisson(count / FPS * (0.25 + 0.6 * (1 - quality)) * rng.uniform(0.2, 1.8))):
        start = int(rng.integers(count))
        span = slice(start, min(start + rng.geometric(1 / 6) + 1, count))
        # A false ball wins where the true one is faint.
        if (seen & in_the_open)[span].mean() < 0.3 and seen[span].mean() < rng.uniform(0.3, 1.2):
            points[span] = _false_ball(points[span], people.joints[span], body, rng)
            around = slice(max(start - rng.integers(6), 0), span.stop + rng.integers(6))
            seen[around] &= in_the_open[around]
            seen[span] = in_picture(points[span]) & (rng.random(span.stop - start) < 0.75)
    return _filled(points, seen, body, rng)


def _see_flight(
    seen: np.ndarray, in_the_open: np.ndarray, quality: float, rng: np.random.Generator
) -> None:
    """Each stretch between bodies is found whole if it is long enough, or else hardly at all."""
    for part in runs(in_the_open):
        length = part.stop - part.start
        if in_the_open[part.start]:
            detected = rng.random() < min(0.15 + 0.08 * length + 0.45 * quality, 0.96)
            kept = bursts((length,), 0.9, 2, rng)
            seen[part] = kept if detected else seen[part] & (rng.random(length) < 0.3)


def _false_ball(
    true: np.ndarray, joints: np.ndarray, body: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    time, places = np.arange(len(true))[:, None] / FPS, joints[:, :, rng.choice(_LOOKALIKES)]
    there = np.flatnonzero((places[..., 2] > 0).mean(0) > 0.6)
    if len(there) and rng.random() < 0.65:
        away = np.abs((places[0, there, :2] - true[0]) / body).sum(1)
        joint = places[:, there[np.argmin(away + rng.exponential(1.5, len(there)))]]
        return joint[hold(joint[:, 2] > 0), :2]
    start = true[0] + body * rng.normal(0, (1.6, 0.7))
    if rng.random() < 0.3:
        return start + body * time * rng.normal(0, 0.3, 2)
    return start + body * (time * rng.normal((0, -1.2), (1.8, 0.7)) + time**2 * [0, 2.0])


def _filled(
    points: np.ndarray, seen: np.ndarray, body: np.ndarray, rng: np.random.Generator
) -> BallPath:
    """Short gaps become straight lines, and lone sightings are dropped, as in the real path."""
    hits = np.flatnonzero(seen)
    gaps = np.diff(hits)
    moved = np.linalg.norm(np.diff(points[hits], axis=0) / body, axis=1)
    linked = (gaps <= _MAX_GAP_SAMPLES + 1) & (moved < np.sqrt(gaps) * rng.uniform(1.2, 2.0))
    known = np.zeros(len(seen), bool)
    for stretch in np.split(hits, np.flatnonzero(~linked) + 1):
        if len(stretch) >= 4:
            known[stretch[0] : stretch[-1] + 1] = True
    if not known.any():
        return BallPath(np.zeros(points.shape), known, known)
    line = np.transpose([np.interp(range(len(seen)), hits, axis) for axis in points[hits].T])
    return BallPath(line[hold(known)], seen & known, known & ~seen)


def noisy_rim(
    rims: np.ndarray, body: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """(T, baskets, 2) -> where a rim is reported, and whether it is seen."""
    count, visible = len(rims), in_picture(rims)
    rim, seen = rims[np.arange(count), visible.argmax(1)], visible.any(1)
    rim = rim + body * (rng.normal((0, 0.02), (0.02, 0.04)) + 0.012 * jitter(rim.shape, rng))
    # Stock detectors know no rim at all.
    seen &= bursts((count,), rng.beta(4, 0.5) * (rng.random() > 0.07), rng.uniform(2, 20), rng)
    if rng.random() < 0.15:
        false = bursts((count,), 0.25 if seen.any() else 0.6, 20, rng)
        false &= ~(seen & (rng.random() < 0.7))
        rim[false] = (rims[:, 0] - rims[0, 0] + rng.uniform((0, 0), (1, 0.5)))[false]
        seen = (seen | false) & in_picture(rim)
    return (rim * seen[:, None])[hold(seen)], seen
