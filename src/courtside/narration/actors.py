"""Who acts in each play of a camera shot: a track and a team, each only if it is fairly sure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from courtside.basketball.actions import Action
from courtside.basketball.game import Player, Team
from courtside.cache.labels import NONE
from courtside.narration.calibration import Calibration, Evidence, Fact, probability_of
from courtside.narration.facts import MIN_TEAM_PROBABILITY
from courtside.narration.reading import SceneReading
from courtside.narration.scenes import FPS, VideoScenes
from courtside.narration.spotting import Spot
from courtside.perception.tracking.team_names import kit_names
from courtside.settings.models import CaptionSettings

HOLDING_SHARES: dict[Action | None, tuple[float, float]] = {
    Action.PASS: (-0.2, 0.4),
    Action.SHOT: (0.0, 0.3),
    Action.REBOUND: (0.5, 1.3),
    Action.STEAL: (0.5, 1.4),
}
"""The part of a play, in shares of it, in which its player has the ball. Otherwise, all of it."""
MIN_TRACK_SHARE, MIN_HELD_PROBABILITY = 0.5, 0.1
"""The share of the belief in who has the ball, and the least belief that anybody in view has it."""
FORMATION_SECONDS = -3.0, 0.6
"""From the start of a shot."""
MAX_PAUSE_SECONDS = 2.0
"""After a longer time without a play, the ball may have changed teams unnoticed."""


class Actor(NamedTuple):
    player: Player
    team_probability: float | None
    evidence: Evidence
    holders: dict[int, float]
    """Each track's share of the belief that it is this player's."""


def find_teams(video: VideoScenes, settings: CaptionSettings) -> list[Team]:
    """Team 0 and team 1, or none in a workout, one against one, or without two distinct kits."""
    names = {colour: name for name, colour in settings.teams.items()}
    colours = video.kits and kit_names(video.kits, settings.teams)
    return [Team(colour, names.get(colour)) for colour in colours or ()]


def find_players(
    scene: SceneReading, spots: Sequence[Spot], teams: Sequence[Team], calibration: Calibration
) -> Iterator[Actor]:
    """A possession has one team, so that a pass never goes to an opponent."""
    for possession in _possessions(spots):
        parts = [spot.samples(FPS, HOLDING_SHARES.get(spot.family, (0, 1))) for spot in possession]
        beliefs = [scene.reading.holder[part].softmax(-1)[:, :-1].cpu().numpy() for part in parts]
        votes = list(map(_vote_for_team_1, (scene.team[part] for part in parts), beliefs))
        for_team_1 = np.array([votes[-1], np.mean(votes), _formation(scene, possession[-1])])
        side = int(np.dot(calibration[Fact.TEAM][:-1], for_team_1) > 0)
        evidence = {Fact.TEAM: tuple(for_team_1 if side else -for_team_1)}
        probability = probability_of(Fact.TEAM, evidence, calibration)
        team = teams[side] if teams and probability >= MIN_TEAM_PROBABILITY else None
        for part, belief in zip(parts, beliefs, strict=True):
            # The defender beside the ball is the usual mistake.
            fitting = belief if team is None else belief * (scene.team[part] == side)
            holders = _holders(scene.track[part], fitting)
            share = fitting.sum() / max(belief.sum(), 1e-9)
            track = next((t for t in holders if share * holders[t] >= MIN_TRACK_SHARE), None)
            sureness = round(probability, 3) if team else None
            yield Actor(Player(track, team), sureness, evidence, holders)


def _vote_for_team_1(sides: np.ndarray, belief: np.ndarray) -> float:
    """From -2 to 2, and near 0 where hardly anyone is believed to have the ball."""
    return 2 * float(belief[sides == 1].sum() - belief[sides == 0].sum()) / (belief.sum() + 1)


def _formation(scene: SceneReading, last: Spot) -> float:
    """Only a shot shows that the hoop in view is the one under attack."""
    first, stop = (max(round((last.start + s) * FPS), 0) for s in FORMATION_SECONDS)
    lead = scene.formation[first:stop]
    if last.family is not Action.SHOT or np.isnan(lead).all():
        return 0
    return 2 * float(np.tanh(np.nanmean(lead)))


def _possessions(spots: Sequence[Spot]) -> list[list[Spot]]:
    possessions: list[list[Spot]] = []
    for last, spot in zip((None, *spots), spots, strict=False):
        ended = not last or last.family is Action.SHOT or spot.start - last.end > MAX_PAUSE_SECONDS
        if ended or spot.family in (Action.REBOUND, Action.STEAL, None):
            possessions.append([])
        possessions[-1].append(spot)
    return possessions


def _holders(tracks: np.ndarray, belief: np.ndarray) -> dict[int, float]:
    """Of (samples, players) tracks, each one's share of the belief."""
    if belief.sum() <= MIN_HELD_PROBABILITY * len(belief):
        return {}
    present = tracks != NONE
    shares = np.bincount(tracks[present], belief[present], 1) / belief.sum()
    return {int(track): float(shares[track]) for track in np.flatnonzero(shares > 0.01)}
