"""Who acts in each event of a camera shot: a track and a team, each only if it is fairly sure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from courtside.cache.labels import NONE
from courtside.captioning.geometry.spotting import Spot
from courtside.corpus.actions import Action
from courtside.training.geometry.reading import ShotReading
from courtside.training.geometry.scenes import FPS

ACTING: dict[Action | None, tuple[float, float]] = {
    Action.PASS: (-0.2, 0.4),
    Action.SHOT: (0.0, 0.3),
    Action.REBOUND: (0.5, 1.3),
    Action.STEAL: (0.5, 1.4),
}
"""The part of an event, in shares of it, in which its player has the ball. Otherwise, all of it."""
SURE_PLAYER, SURE_TEAM, SOMEBODY = 0.5, 0.6, 0.1
"""Shares of the belief in who has the ball, and the least belief that anybody in view has it."""
PAUSE = 2.0
"""After this many seconds without an event, the ball may have changed teams unnoticed."""


class Actor(NamedTuple):
    track: int | None
    team: int | None


def find_actors(read: ShotReading, spots: Sequence[Spot]) -> Iterator[Actor]:
    """All events of a possession vote on its team, so that a pass never goes to an opponent."""
    for possession in _possessions(spots):
        parts = [spot.samples(FPS, ACTING.get(spot.family, (0, 1))) for spot in possession]
        beliefs = [read.reading.holder[own].softmax(-1)[:, :-1].cpu().numpy() for own in parts]
        teams = np.concatenate([read.team[own] for own in parts])
        team = _most_likely(teams, np.concatenate(beliefs), SURE_TEAM)
        for own, belief in zip(parts, beliefs, strict=True):
            # The defender beside the ball is the usual mistake.
            fitting = belief if team is None else belief * (read.team[own] == team)
            yield Actor(_most_likely(read.track[own], fitting, SURE_PLAYER, belief.sum()), team)


def _possessions(spots: Sequence[Spot]) -> list[list[Spot]]:
    possessions: list[list[Spot]] = []
    for before, spot in zip((None, *spots), spots, strict=False):
        ended = before is None or before.family is Action.SHOT or spot.start - before.end > PAUSE
        if ended or spot.family in (Action.REBOUND, Action.STEAL, None):
            possessions.append([])
        possessions[-1].append(spot)
    return possessions


def _most_likely(
    labels: np.ndarray, belief: np.ndarray, sure: float, whole: float | None = None
) -> int | None:
    """Of (samples, players) labels, the one that has a `sure` share of the `whole` belief."""
    if belief.sum() <= SOMEBODY * len(belief):
        return None
    there = labels != NONE
    shares = np.bincount(labels[there], belief[there], 1) / (whole or belief.sum())
    return int(shares.argmax()) if shares.max() >= sure else None
