"""Linking people's boxes through one camera shot, with trackpy's Crocker-Grier linker.

A person is a point of place, size and kit, each scaled so that a match lies within 1 of its
forecast. Trackers that match by overlap know no kits, and lose a sprinter at ten samples a second.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import trackpy

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Detections
from courtside.perception.geometry import centres, sizes
from courtside.perception.motion.camera import camera_velocity
from courtside.perception.tracking.kits import Teams

SEARCH_HEIGHTS, SPRINT_HEIGHTS_PER_SECOND = 0.45, 2.0
"""How far from the forecast a player is sought, in body heights."""

KIT_DISTANCE = 0.7
"""How far apart the two kits are. That keeps crossing teams apart, but cannot rule a match out,
because a half-hidden player shows another's kit."""

trackpy.quiet()


@dataclass
class _Forecast:
    position: np.ndarray
    velocity: np.ndarray
    appearance: np.ndarray
    sample: int
    unseen: float = 0.0

    def coast_to(self, sample: int, camera_affine: np.ndarray, fps: float) -> None:
        for affine in camera_affine[self.sample : sample]:
            drift = self.velocity + camera_velocity(affine, self.position)
            self.position = self.position + drift / fps
            self.unseen += 1 / fps
        self.sample = sample

    def correct(self, position: np.ndarray, appearance: np.ndarray) -> None:
        self.velocity = self.velocity + 0.4 * (position - self.position) / self.unseen
        self.position, self.unseen = position, 0.0
        self.appearance = self.appearance + 0.35 * (appearance - self.appearance)


def link_people(
    detections: Detections,
    camera_affine: np.ndarray,
    teams: Teams,
    fps: float,
    aspect: float,
    gap: float,
) -> np.ndarray:
    """(T, boxes): each person's track, from 0. A track outlives `gap` seconds out of sight."""
    numbers = np.full(detections.kind.shape, NONE)
    people = np.isin(detections.kind, (Kind.PLAYER, Kind.REFEREE))
    if not people.any():
        return numbers
    positions, heights = centres(detections.boxes), sizes(detections.boxes)[..., 1].clip(1e-6)
    kits = KIT_DISTANCE * teams.team_1_probability(detections.kit)
    appearance = np.dstack([np.log(heights), kits])
    reach = SEARCH_HEIGHTS + SPRINT_HEIGHTS_PER_SECOND / fps
    scale = np.array([aspect, 1]) / (np.median(heights[people]) * reach)
    forecasts: dict[int, _Forecast] = {}

    def predict(sample: int, particles: list[Any]) -> np.ndarray:
        known = [forecasts[particle.track.id] for particle in particles]
        for forecast in known:
            forecast.coast_to(sample, camera_affine, fps)
        return np.reshape([[*one.position * scale, *one.appearance] for one in known], (-1, 4))

    points = np.dstack([positions * scale, appearance])
    links = trackpy.link_iter(
        (now[present] for now, present in zip(points, people, strict=True)),
        search_range=1,
        memory=round(gap * fps),
        predictor=predict,
        # In a huddle too large to solve, the reach shrinks until it falls apart.
        adaptive_stop=1e-9,
    )
    order: dict[int, int] = {}
    for sample, tracks in links:
        for box, track in zip(np.flatnonzero(people[sample]), tracks, strict=True):
            position, features = positions[sample, box], appearance[sample, box]
            if track in forecasts:
                forecasts[track].correct(position, features)
            else:
                forecasts[track] = _Forecast(position, np.zeros(2), features, sample)
            # trackpy numbers the newcomers of one sample in no fixed order.
            numbers[sample, box] = order.setdefault(track, len(order))
    return numbers
