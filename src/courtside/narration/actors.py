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
from courtside.narration.release import release_fits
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
MIN_HELD, MIN_FIT = 0.03, 0.3
"""Added to each player's share of the belief and to their fit, so that neither rules one out."""
FORMATION_SECONDS, LATELY_SECONDS = (-3.0, 0.6), (-4.0, 0.3)
"""From the start of a shot."""
MAX_PAUSE_SECONDS = 2.0
"""After a longer time without a play, the ball may have changed teams unnoticed."""


class Actor(NamedTuple):
    player: Player
    team_probability: float | None
    evidence: Evidence
    holders: dict[int, float]
    """Each track's share of the belief that it is this player's."""


class Belief(NamedTuple):
    """Who has the ball. The arrays have one shape, and may name a track many times."""

    tracks: np.ndarray
    sides: np.ndarray
    weights: np.ndarray
    """In samples."""
    samples: int

    def for_team_1(self) -> float:
        """From -2 to 2, and near 0 where hardly anyone is believed to have the ball."""
        first, second = (float(self.weights[self.sides == side].sum()) for side in (0, 1))
        return 2 * (second - first) / float(self.weights.sum() + 1)

    def holders(self, side: int | None) -> tuple[dict[int, float], float]:
        """Each track's share of the belief in all but that side's opponents, and their share."""
        weights = self.weights if side is None else self.weights * (self.sides != 1 - side)
        if (total := weights.sum()) <= MIN_HELD_PROBABILITY * self.samples:
            return {}, 0
        present = self.tracks != NONE
        shares = np.bincount(self.tracks[present], weights[present], 1) / total
        holders = {int(track): float(shares[track]) for track in np.flatnonzero(shares > 0.01)}
        return holders, total / self.weights.sum()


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
        beliefs = [_believed_player(scene, spot) for spot in possession]
        for_team_1 = _team_votes(scene, possession, beliefs)
        side = int(np.dot(calibration[Fact.TEAM][:-1], for_team_1) > 0)
        evidence = {Fact.TEAM: tuple(for_team_1 if side else -for_team_1)}
        probability = probability_of(Fact.TEAM, evidence, calibration)
        team = teams[side] if teams and probability >= MIN_TEAM_PROBABILITY else None
        for belief in beliefs:
            # The defender beside the ball is the usual mistake.
            holders, share = belief.holders(side if team else None)
            track = next((t for t in holders if share * holders[t] >= MIN_TRACK_SHARE), None)
            sureness = round(probability, 3) if team else None
            yield Actor(Player(track, team), sureness, evidence, holders)


def _believed_player(scene: SceneReading, spot: Spot) -> Belief:
    """The network's belief, and for a shot also where the ball's arc began."""
    belief = held_by(scene, spot.samples(FPS, holding_shares(spot.family)))
    if spot.family is not Action.SHOT:
        return belief
    fits = release_fits(scene.people, scene.camera_affine, spot.start, scene.aspect)
    if not any(fits.values()):
        return belief
    people, total = scene.people, belief.weights.sum()
    near = spot.samples(FPS, (-1, 2))
    sides = dict(zip(people.track[near].flat, people.team[near].flat, strict=True))
    held = [belief.weights[belief.tracks == track].sum() / max(total, 1e-9) for track in fits]
    weights = np.add(held, MIN_HELD) * np.add(list(fits.values()), MIN_FIT)
    total = max(total, belief.samples * max(fits.values()))
    return Belief(
        np.array(list(fits)),
        np.array([sides.get(track, NONE) for track in fits]),
        weights * total / weights.sum(),
        belief.samples,
    )


def holding_shares(family: Action | None) -> tuple[float, float]:
    return HOLDING_SHARES.get(family, (0, 1))


def held_by(scene: SceneReading, samples: slice) -> Belief:
    weights = scene.reading.holder[samples].softmax(-1)[:, :-1].cpu().numpy()
    return Belief(scene.track[samples], scene.team[samples], weights, len(weights))


def held_in_boxes(scene: SceneReading) -> np.ndarray:
    """(T, slots)."""
    belief = held_by(scene, slice(None))
    tracks = belief.tracks[:, None]
    is_its = (scene.people.track[..., None] == tracks) & (tracks != NONE)
    return (is_its * belief.weights[:, None]).sum(-1)


def samples_around(time: float, seconds: tuple[float, float]) -> slice:
    return slice(*(max(round((time + s) * FPS), 0) for s in seconds))


def _team_votes(
    scene: SceneReading, possession: Sequence[Spot], beliefs: Sequence[Belief]
) -> np.ndarray:
    """For team 1: who acts last, who had the ball before, and who stands further from the hoop."""
    votes, first, last = [belief.for_team_1() for belief in beliefs], possession[0], possession[-1]
    # Only a shot shows that the hoop in view is the one under attack.
    if last.family is not Action.SHOT:
        return np.array([votes[-1], np.mean(votes), 0])
    lately = samples_around(last.start, LATELY_SECONDS)
    if first.family in (Action.REBOUND, Action.STEAL):
        lately = slice(max(lately.start, first.sample), lately.stop)
    lead = scene.formation[samples_around(last.start, FORMATION_SECONDS)]
    formation = 0 if np.isnan(lead).all() else 2 * np.tanh(np.nanmean(lead))
    return np.array([votes[-1], held_by(scene, lately).for_team_1(), formation])


def _possessions(spots: Sequence[Spot]) -> list[list[Spot]]:
    possessions: list[list[Spot]] = []
    for last, spot in zip((None, *spots), spots, strict=False):
        ended = not last or last.family is Action.SHOT or spot.start - last.end > MAX_PAUSE_SECONDS
        if ended or spot.family in (Action.REBOUND, Action.STEAL, None):
            possessions.append([])
        possessions[-1].append(spot)
    return possessions
