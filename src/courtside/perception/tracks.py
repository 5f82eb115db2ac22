"""Linking people's boxes through one camera shot."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Detections
from courtside.perception.camera import camera_velocity
from courtside.perception.geometry import centres, distance, sizes
from courtside.perception.kits import colour_distance

REACH, SPRINT = 0.35, 2.0
"""A player is sought within REACH body heights of the forecast, plus SPRINT for each second."""

OTHER_KIT, KIT_COST = 50.0, 0.6
"""A change of colour by OTHER_KIT, in CIELAB, costs KIT_COST. That keeps crossing teams apart,
but cannot rule a match out, because a half-hidden player shows another's kit."""


@dataclass
class _Track:
    number: int
    position: np.ndarray
    velocity: np.ndarray
    height: float
    kit: np.ndarray
    unseen: float = 0.0

    def coast(self, camera_affine: np.ndarray, seconds: float) -> None:
        drift = self.velocity + camera_velocity(camera_affine, self.position)
        self.position = self.position + drift * seconds
        self.unseen += seconds

    def cost(self, boxes_xyxy: np.ndarray, kits: np.ndarray, aspect: float) -> np.ndarray:
        """Of matching each box. A match must cost less than 1."""
        reach = self.height * (REACH + SPRINT * self.unseen)
        moved = distance(centres(boxes_xyxy), self.position, aspect) / reach
        grown = np.log(sizes(boxes_xyxy)[:, 1] / self.height)
        changed = (colour_distance(kits, self.kit) / OTHER_KIT).clip(max=1)
        return moved**2 + grown**2 + KIT_COST * changed**2

    def correct(self, box: np.ndarray, kit: np.ndarray) -> None:
        self.velocity = self.velocity + 0.4 * (centres(box) - self.position) / self.unseen
        self.position, self.unseen = centres(box), 0.0
        self.height += 0.5 * (sizes(box)[1] - self.height)
        self.kit = self.kit + 0.3 * (kit - self.kit)


def link_people(
    detections: Detections, camera_affine: np.ndarray, fps: float, aspect: float, gap: float
) -> np.ndarray:
    """(T, boxes): each person's track, from 0. A track outlives `gap` seconds out of sight."""
    numbers = np.full(detections.kind.shape, NONE)
    tracks: list[_Track] = []
    started = 0
    for sample in range(len(detections)):
        now = detections[sample]
        people = np.flatnonzero(np.isin(now.kind, (Kind.PLAYER, Kind.REFEREE)))
        tracks = [track for track in tracks if track.unseen <= gap + 1e-6]
        costs = np.empty((len(tracks), len(people)))
        for row, track in enumerate(tracks):
            track.coast(camera_affine[sample - 1], 1 / fps)
            costs[row] = track.cost(now.boxes[people], now.kit[people], aspect)
        for row, column in zip(*linear_sum_assignment(costs.clip(max=1)), strict=True):
            if costs[row, column] < 1:
                tracks[row].correct(now.boxes[people[column]], now.kit[people[column]])
                numbers[sample, people[column]] = tracks[row].number
        for person in people[numbers[sample, people] == NONE]:
            box = now.boxes[person]
            tracks.append(
                _Track(started, centres(box), np.zeros(2), sizes(box)[1], now.kit[person])
            )
            numbers[sample, person] = started
            started += 1
    return numbers
