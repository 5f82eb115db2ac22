"""The skeleton motion descriptor (Yu et al., section 3.2)."""

import numpy as np

from courtside.cache.labels import DESCRIPTOR_VALUES, JOINTS, NONE, PLAYERS, MapClass
from courtside.cache.records import Descriptors, Entities
from courtside.perception.geometry import distance, look_up


def group_skeletons(points: np.ndarray, detected: np.ndarray, class_map: np.ndarray) -> np.ndarray:
    """Eq. 4: (N, 17, 2) joints -> (N,) the class with most probability over the detected ones."""
    return (look_up(class_map, points) * detected[..., None].astype(float)).sum(1).argmax(1)


def describe(
    joints: np.ndarray,
    entities: Entities,
    class_map: np.ndarray,
    flow: np.ndarray,
    *,
    first_team: int,
    aspect: float,
    min_confidence: float,
) -> Descriptors:
    """One sample's skeletons, nearest to the ball first. `first_team` gets the flag +1."""
    points, confidence = joints[..., :2], joints[..., 2:]
    detected = confidence[..., 0] >= min_confidence
    tags = group_skeletons(points, detected, class_map)
    centre = (points * detected[..., None]).sum(1) / detected.sum(1, keepdims=True).clip(1)
    flag = np.where(tags - MapClass.TEAM_0 == first_team, 1, -1)

    # A ball that a camera shot never shows is stored as (0, 0). The camera follows the play.
    focus = entities.ball if entities.ball.any() else np.full(2, 0.5)
    nearest = np.argsort(distance(centre, focus, aspect), kind="stable")
    chosen = nearest[np.isin(tags[nearest], (MapClass.TEAM_0, MapClass.TEAM_1))][:PLAYERS]

    parts = (
        points,
        centre[:, None],
        look_up(flow, points),
        entities.ball,
        confidence,
        flag[:, None, None],
    )
    values = np.concatenate([np.broadcast_to(p, (*detected.shape, p.shape[-1])) for p in parts], -1)
    skeletons = np.zeros((PLAYERS, len(JOINTS), len(DESCRIPTOR_VALUES)))
    skeletons[: len(chosen)] = (values * detected[..., None])[chosen]
    slot = np.pad(chosen, (0, PLAYERS - len(chosen)), constant_values=NONE)
    return Descriptors(skeletons, slot, entities.ball_seen)


def first_in_possession(attacking: np.ndarray) -> int:
    """The team that first has the ball in a camera shot, or team 0 if nobody does."""
    known = attacking[attacking != NONE]
    return int(known[0]) if len(known) else 0
