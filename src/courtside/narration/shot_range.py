"""How far a shooter stands from the hoop, by the sizes of both. It needs no lines.

Many cameras and players are drawn. Each gives a distance, and counts by how well it puts the feet
on a floor that is a rim's height under the ring, and suits the time of the ball's flight.
"""

from collections.abc import Mapping

import numpy as np

from courtside.basketball.court import GRAVITY, RIM_HEIGHT, RING_WIDTH
from courtside.basketball.events import Play
from courtside.cache.records import Entities, HoopEvents, Hoops
from courtside.game.sightings import Range
from courtside.narration.places import MIN_HOLDER_SHARE
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import FPS
from courtside.narration.visits import find_visits
from courtside.perception.geometry import sizes

_NORMAL = np.random.default_rng(0).normal(size=(4, 8192))
FOCAL = np.exp(0.45 * _NORMAL[0])
"""In the picture's longer side, from a phone's wide lens to a broadcast's zoom."""
PITCH = np.radians(14 * _NORMAL[1])
RING_METRES, BOX_METRES = RING_WIDTH * np.exp(0.12 * _NORMAL[2]), 2.0 * np.exp(0.1 * _NORMAL[3])
"""A shooter's box has raised arms. The spreads include the errors of the measured sizes."""
FLOOR_SPREAD_METRES = 0.25
MIN_FIT = 0.02
"""If fewer of the draws fit, the ring or the box is not what it is taken for."""
QUANTILES = np.linspace(0.04, 0.96, 24)
EDGE = 0.01
SHOOTING_SECONDS = -0.3, 0.9
"""From a shot's start."""
RELEASE_HEIGHTS, MIN_FLIGHT_SECONDS = 0.05, 0.3
"""The ball has left once it is so far above the shooter's box."""
RISE_METRES, LAUNCH_ANGLE = 0.7, np.radians(50)
"""The rise is from there to the ring. Shots of all lengths leave at about that angle."""
FLIGHT_SPREAD, ODD_FLIGHT_WEIGHT = 0.17, 0.02
"""Of the logarithm of the distance. Slow motion and lobs fit no distance, and must not deny all."""


def flight_of(play: Play, video: VideoScenes) -> float | None:
    if play.track is None:
        return None
    samples = video.samples(play, SHOOTING_SECONDS[0], play.end - play.start + 0.5)
    people = video.record("entities", Entities, samples)
    return flight_seconds(people, video.hoop(samples)[1], play.track)


def flight_seconds(people: Entities, hoop: HoopEvents, shooter: int) -> float | None:
    """From the samples of a shot: how long the ball took from the hands to the hoop."""
    is_shooter = people.track == shooter
    boxes = (people.boxes * is_shooter[..., None]).sum(1)
    above = (boxes[:, 1] - people.ball[:, 1]) / sizes(boxes)[:, 1].clip(1e-3) - RELEASE_HEIGHTS
    known = is_shooter.any(1) & (people.ball_seen | people.ball_filled)
    leaving = np.flatnonzero(known[:-1] & known[1:] & (above[:-1] < 0) & (above[1:] >= 0))
    visit = max(find_visits(hoop), key=lambda visit: visit.arrival, default=None)
    if not visit or visit.arrival < 0 or not len(leaving):
        return None
    before, after = above[leaving[0] : leaving[0] + 2]
    seconds = visit.start - (leaving[0] + before / (before - after)) / FPS
    return float(seconds) if seconds >= MIN_FLIGHT_SECONDS else None


def find_range(
    people: Entities,
    hoops: Hoops,
    holders: Mapping[int, float],
    aspect: float,
    flight: float | None = None,
) -> Range | None:
    """From the samples in which the player stands. `holders` has each track's probability."""
    metres, weights = [], []
    for holder, share in holders.items():
        if (seen := (people.track == holder) & people.rim_seen[:, None]).any():
            ring = np.median(hoops.hoop_ring[seen.any(1), 0], 0)
            box = np.median(people.boxes[seen], 0)
            distances, fits = _draws(ring, box, aspect)
            if box.min() > EDGE and box.max() < 1 - EDGE and fits.mean() >= MIN_FIT:
                metres.append(distances)
                weights.append(share * fits / fits.sum())
    if np.sum(weights) < MIN_HOLDER_SHARE:
        return None
    suits = 1 if flight is None else _suits_the_flight(np.array(metres), flight)
    steps = np.quantile(metres, QUANTILES, weights=np.array(weights) * suits, method="inverted_cdf")
    return Range(steps.round(2).tolist())


def _suits_the_flight(metres: np.ndarray, seconds: float) -> np.ndarray:
    usual = (GRAVITY * seconds**2 / 2 + RISE_METRES) / np.tan(LAUNCH_ANGLE)
    return np.exp(-0.5 * (np.log(metres / usual) / FLIGHT_SPREAD) ** 2) + ODD_FLIGHT_WEIGHT


def _draws(ring: np.ndarray, box: np.ndarray, aspect: float) -> tuple[np.ndarray, np.ndarray]:
    """Each one's distance along the floor, and its fit. The camera is taken to have no roll."""
    scale, middle = np.array([aspect, 1]) / max(aspect, 1), box[::2].mean()
    rim, head, feet = (
        _rays(*(np.subtract(point, 0.5) * scale))
        for point in (ring[:2], (middle, box[1]), (middle, box[3]))
    )
    rim *= FOCAL * RING_METRES / (ring[2] * scale[0])
    feet *= BOX_METRES / (head[2] * feet[1] / head[1] - feet[2])
    across, ahead, up = rim - feet
    fits = np.exp(-0.5 * ((up - RIM_HEIGHT) / FLOOR_SPREAD_METRES) ** 2)
    return np.hypot(across, ahead), fits * (feet[1] > 0) * (feet[2] < 0)


def _rays(right: float, down: float) -> np.ndarray:
    """(3, draws): across, ahead and up, at a depth of 1 along each camera's axis."""
    cos, sin, slope = np.cos(PITCH), np.sin(PITCH), down / FOCAL
    return np.stack([right / FOCAL, cos - slope * sin, -sin - slope * cos])
