"""The votes for a player's number, along their track."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.records import Detections, Entities, Numbers
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import FPS
from courtside.perception.numbers.reader import as_text

REACH_SECONDS, HALF_LIFE_SECONDS = 12.0, 4.0
"""Tracks swap players now and then, so a reading far from the play counts for less."""
SURENESS_POWER = 3
"""One plain view of a number is worth many glimpses."""
MIN_VOTE = 0.01
TEAMMATE_RATIO = 2.0
"""A number is a teammate's who is in view too, and has so many times the votes for it."""
MIN_NAMED_SHARE = 0.7
"""In a crowd under the basket, the likeliest player is too often the wrong one."""
MIN_PLAIN_VOTES = 1.0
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


def player_votes(
    people: Entities,
    numbers: Numbers,
    in_kit: np.ndarray,
    holders: Mapping[int, float],
    pieces: Sequence[int],
    sample: int,
) -> Counter[str]:
    """Those of one player, if believed enough. Tracks that show one number are one player.

    `pieces` is their track, and then those that it may continue, which count until one is plain.
    """
    votes, counted = Counter[str](), set()
    for track in pieces:
        if max(votes.values(), default=0) < MIN_PLAIN_VOTES:
            votes += number_votes(people, numbers, in_kit, track, sample)
            counted.add(track)
    for number, _ in votes.most_common(1):
        for other in holders.keys() - counted:
            if number_votes(people, numbers, in_kit, other, sample)[number] >= MIN_PLAIN_VOTES:
                counted.add(other)
    return votes if sum(holders.get(t, 0) for t in counted) >= MIN_NAMED_SHARE else Counter()


def teammates_votes(
    people: Entities,
    numbers: Numbers,
    in_kit: np.ndarray,
    holders: Mapping[int, float],
    track: int,
    sample: int,
) -> list[Counter[str]]:
    """Those of the others in this kit whose number is plain, unless one of them may be the player.

    A reading counts only from beside this track, since the player may have had the other before.
    """
    is_beside = in_kit & (people.track == track).any(1, keepdims=True)
    votes = {
        other: number_votes(people, numbers, is_beside, other, sample)
        for other in set(people.track[min(sample, len(people) - 1)].tolist()) - {NONE, track}
    }
    plain = [t for t in sorted(votes) if max(votes[t].values(), default=0) >= MIN_PLAIN_VOTES]
    share = sum(share for holder, share in holders.items() if holder not in plain)
    return [votes[other] for other in plain] if share >= MIN_NAMED_SHARE else []


def number_votes(
    people: Entities, numbers: Numbers, in_kit: np.ndarray, track: int, sample: int
) -> Counter[str]:
    """`in_kit` (T, slots): whether each box shows the kit of the player's team."""
    fading = 0.5 ** (np.abs(np.arange(len(people)) - sample) / (HALF_LIFE_SECONDS * FPS))
    weights = numbers.number_score**SURENESS_POWER * in_kit * fading[:, None]
    votes = count_votes(numbers, weights * (people.track == track))
    now = people.track[min(sample, len(people) - 1)]
    for other in now[(now != NONE) & (now != track)]:
        for number, count in count_votes(numbers, weights * (people.track == other)).most_common(1):
            if count >= TEAMMATE_RATIO * votes[number]:
                del votes[number]
    return votes
