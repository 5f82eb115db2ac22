"""Which players' joints are measured in each sample, and what stands in for the others'.

Everyone is measured in the key samples. Between those, only newcomers and those at the ball are.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Entities, PoseOrigins, Poses
from courtside.perception.geometry import centres, distance, sizes

AT_BALL_HEIGHTS = 0.3
"""A player is at the ball if it is within so many body heights of their box."""


class Measured(NamedTuple):
    entities: Entities
    joints: np.ndarray
    """(slots, 17, 3), zero where not `chosen`."""
    chosen: np.ndarray


def choose_players(block: Entities, near: int, aspect: float) -> np.ndarray:
    """(T, slots): who is measured, from a key sample up to the next one."""
    players = block.role == Kind.PLAYER
    ball, boxes = block.ball[:, None], block.boxes
    outside = distance(ball, ball.clip(boxes[..., :2], boxes[..., 2:]), aspect)
    at_ball = players & (outside <= AT_BALL_HEIGHTS * sizes(boxes)[..., 1])
    at_ball &= (block.ball_seen | block.ball_filled)[:, None]
    away = np.where(at_ball, distance(centres(boxes), ball, aspect), np.inf)
    chosen = at_ball & (away.argsort(1, kind="stable").argsort(1) < near)
    for sample, tracks in enumerate(block.track):
        chosen[sample] |= players[sample] & ~np.isin(tracks, block.track[:sample])
    return chosen


def fill_poses(blocks: Iterable[list[Measured]]) -> Iterator[tuple[Poses, PoseOrigins]]:
    """Each block runs from a key sample up to the next."""
    for block, following in pairwise(chain(blocks, [[]])):
        known = block + following[:1]
        for now, (entities, joints, chosen) in enumerate(block):
            filled, joints = (entities.role == Kind.PLAYER) & ~chosen, joints.copy()
            for slot in np.flatnonzero(filled):
                joints[slot] = _between(known, now, entities.track[slot], entities.boxes[slot])
            yield Poses(joints), PoseOrigins(filled)


def _between(known: list[Measured], now: int, track: int, box: np.ndarray) -> np.ndarray:
    """A track's joints, from its nearest measurements before and after, as places in its box."""
    assert track != NONE
    measured = {}
    for sample, (entities, joints, chosen) in enumerate(known):
        for slot in np.flatnonzero(chosen & (entities.track == track)):
            measured_box = entities.boxes[slot]
            places = (joints[slot, :, :2] - centres(measured_box)) / sizes(measured_box)[1]
            measured[sample] = places, joints[slot, :, 2:]
    before = max(sample for sample in measured if sample < now)
    after = min((sample for sample in measured if sample > now), default=before)
    share = (now - before) / (after - before) if after > before else 0.0
    (first, first_confidence), (second, second_confidence) = measured[before], measured[after]
    confidence = (1 - share) * first_confidence + share * second_confidence
    # A joint that one side did not find takes its place from the other.
    weight = share * second_confidence / confidence.clip(1e-9)
    points = centres(box) + sizes(box)[1] * (first + weight * (second - first))
    inside = ((points >= 0) & (points <= 1)).all(1, keepdims=True)
    return np.hstack([points, confidence * inside])
