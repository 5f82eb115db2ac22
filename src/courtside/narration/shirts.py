"""The votes for a player's number, along their track."""

from collections import Counter

import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.records import Detections, Entities, Numbers
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import FPS
from courtside.perception.numbers.reader import as_text

HALF_LIFE_SECONDS = 6.0
"""Tracks also swap players unnoticed, so a reading far from the play counts for less."""
SURENESS_POWER = 3
"""One plain view of a number is worth many glimpses."""
MIN_VOTE = 0.01
TEAMMATE_RATIO = 2.0
"""A number is a teammate's who is in view too, and has so many times the votes for it."""
PLAYER_PROBABILITIES, ELSEWHERE_PROBABILITIES = (0.55, 0.9), (0.0, 0.2)
"""From no vote to one: that a box shows the player or, for a teammate, that another does."""
MIN_PLAIN_VOTES, MAX_TEAMMATE_PROBABILITY = 1.0, 0.3
"""For a teammate whose number the player is then known not to have."""
MAX_KIT_DISTANCE = 0.6
"""From 0 for a team's own colour to 1 for the other's."""


def kits_of(people: Entities, video: VideoScenes, samples: slice) -> np.ndarray:
    """(T, slots, 3): the colour in each box."""
    detections = video.record("detections", Detections, samples)
    apart = np.abs(people.boxes[:, :, None] - detections.boxes[:, None]).sum(-1)
    return np.take_along_axis(detections.kit, apart.argmin(-1)[..., None], 1)


def wears_kit(people: Entities, video: VideoScenes, samples: slice, side: int) -> np.ndarray:
    """(T, slots): whether each box shows this team's kit. All do where there are no teams."""
    if not video.kits:
        return np.ones(people.track.shape, bool)
    kits = kits_of(people, video, samples)
    return np.abs(video.kits.team_1_probability(kits) - side) < MAX_KIT_DISTANCE


def count_votes(numbers: Numbers, weights: np.ndarray) -> Counter[str]:
    counted = weights > MIN_VOTE
    sums = np.bincount(numbers.number[counted], weights[counted])
    return Counter({as_text(int(code)): sums[code] for code in np.flatnonzero(sums)})


def shirt_votes(
    tracks: np.ndarray, numbers: Numbers, in_kit: np.ndarray, is_player: np.ndarray, sample: int
) -> list[Counter[str]]:
    """For the player's number, and then for each teammate in view at `sample` whose own is plain.

    `is_player` (T, slots) is the probability that each box shows the player.
    """
    fading = 0.5 ** (np.abs(np.arange(len(tracks)) - sample) / (HALF_LIFE_SECONDS * FPS))
    weights = numbers.number_score**SURENESS_POWER * in_kit * fading[:, None]
    share = np.interp(is_player, PLAYER_PROBABILITIES, (0, 1))
    votes = count_votes(numbers, weights * share)
    # A teammate's track may have been the player's while they had no other.
    elsewhere = np.interp(
        is_player.sum(1, keepdims=True) - is_player, ELSEWHERE_PROBABILITIES, (0, 1)
    )
    teammates = []
    for slot in np.flatnonzero(tracks[sample] != NONE):
        theirs = count_votes(numbers, weights * elsewhere * (tracks == tracks[sample, slot]))
        for number, count in theirs.most_common(1):
            if count >= TEAMMATE_RATIO * votes[number]:
                del votes[number]
                if count >= MIN_PLAIN_VOTES and is_player[sample, slot] <= MAX_TEAMMATE_PROBABILITY:
                    teammates.append(theirs)
    return [votes, *teammates]
