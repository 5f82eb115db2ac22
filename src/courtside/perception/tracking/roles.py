"""One role and one team for each track, and no place for bystanders."""

import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Detections
from courtside.perception.geometry import centres, is_cut_off, sizes
from courtside.perception.tracking.kits import Teams

MIN_TRACK_CONFIDENCE = 0.42
"""A track whose mean score is lower is a spectator or a shadow."""

STILL_RADIUS_HEIGHTS, MIN_STILL_CONFIDENCE = 0.6, 0.55
"""A track that stays within this radius of one place needs the higher mean score."""

MAX_ON_COURT = {0: 5, 1: 5, NONE: 3}
"""How many of each team, and how many referees, there can be."""

EXTRA_CONFIDENCE_GAP = 0.04
"""One too many is a coach or a substitute if its score is this far below the others' median,
unless its feet are seen to be on the court."""


BENCH_METRES, MIN_BENCH_SHARE, MIN_PLACED_SAMPLES = 0.9, 0.9, 5
"""A track that is so far out of bounds for so much of its time is not in the game."""


def without_bystanders(links: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """`outside` is how far each box's feet are from the court in metres, or NaN if unknown."""
    linked = links != NONE
    seen, placed, out = (
        np.bincount(links[linked], v[linked], 1)
        for v in (linked, outside >= 0, outside > BENCH_METRES)
    )
    is_bystander = (placed >= np.maximum(seen / 2, MIN_PLACED_SAMPLES)) & (
        out >= MIN_BENCH_SHARE * placed
    )
    kept = linked & ~is_bystander[links]
    return np.where(kept, np.cumsum(~is_bystander)[links] - 1, NONE)


def assign_roles(
    detections: Detections,
    links: np.ndarray,
    on_court: np.ndarray,
    pan: np.ndarray,
    teams: Teams,
    aspect: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each box's track, role and team. `pan` (T, 2) is how far the background has moved so far."""
    linked = links != NONE
    members, score, samples = links[linked], detections.score[linked], np.nonzero(linked)[0]
    count, weight = np.bincount(members), np.bincount(members, score)

    def majority(votes: np.ndarray) -> np.ndarray:
        return np.bincount(members, score * votes) > weight / 2

    referee = majority(detections.kind[linked] == Kind.REFEREE)
    side = np.where(referee, NONE, majority(teams.team_1_probability(detections.kit[linked])))

    boxes = detections.boxes[linked]
    places = (centres(boxes) - pan[samples]) * [aspect, 1]
    low, high = np.full((len(count), 2), np.inf), np.full((len(count), 2), -np.inf)
    np.minimum.at(low, members, places)
    np.maximum.at(high, members, places)
    height = np.bincount(members, sizes(boxes)[:, 1]) / count
    still = np.linalg.norm(high - low, axis=1) < STILL_RADIUS_HEIGHTS * height
    # The camera keeps a close-up's player in one place.
    still &= ~majority(is_cut_off(boxes, aspect))
    kept = weight >= count * np.where(still, MIN_STILL_CONFIDENCE, MIN_TRACK_CONFIDENCE)
    present = np.split(samples[members.argsort(kind="stable")], np.cumsum(count)[:-1])
    extra = _one_too_many(present, side, weight / count, kept, len(links))
    kept &= ~extra | majority(on_court[linked])

    track, role, team = np.full(links.shape, NONE), np.zeros_like(links), np.full(links.shape, NONE)
    track[linked] = np.where(kept, np.cumsum(kept) - 1, NONE)[members]
    role[linked] = (kept * np.where(referee, Kind.REFEREE, Kind.PLAYER))[members]
    team[linked] = np.where(kept, side, NONE)[members]
    return track, role, team


def _one_too_many(
    present: list[np.ndarray], side: np.ndarray, score: np.ndarray, kept: np.ndarray, samples: int
) -> np.ndarray:
    """The tracks whose side, for most of their samples, is already full of surer ones."""
    extra = np.zeros(len(side), bool)
    for team, room in MAX_ON_COURT.items():
        taken, scores = np.zeros(samples, int), np.zeros((samples, room))
        tracks = np.flatnonzero(kept & (side == team))
        for track in tracks[np.argsort(-score[tracks], kind="stable")]:
            when = present[track]
            full = taken[when] == room
            outdone = full & (np.median(scores[when], 1) - score[track] > EXTRA_CONFIDENCE_GAP)
            extra[track] = outdone.mean() > 0.5
            if not extra[track]:
                scores[when[~full], taken[when[~full]]] = score[track]
                taken[when[~full]] += 1
    return extra
