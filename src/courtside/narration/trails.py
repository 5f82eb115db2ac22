"""A play's player, followed through the seconds before and after it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from courtside.basketball.actions import Action
from courtside.basketball.events import Play
from courtside.cache.records import Entities
from courtside.narration.actors import holding_shares
from courtside.narration.following import follow_player
from courtside.narration.predict import Narrated
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import FPS
from courtside.narration.shirts import wears_kit

TAKINGS = Action.REBOUND, Action.STEAL
REACH_SECONDS = 12.0
MIN_HELD_SHARE = 0.6
"""Of the belief in who has the ball during a play. A shot has other evidence for its player."""


class Trail(NamedTuple):
    samples: slice
    now: int
    """When the player has the ball, counted from the first of those."""
    people: Entities
    in_kit: np.ndarray
    is_player: np.ndarray
    """(T, slots): whether each box shows the player's kit, and how likely it shows the player."""


def find_trail(narrated: Narrated, before: Sequence[Play], video: VideoScenes) -> Trail | None:
    """None where no one player is believed to have the ball. `before` are the earlier plays."""
    play, holders, side = narrated.play, narrated.holders, narrated.side
    if not holders:
        return None
    samples = video.samples(play, -REACH_SECONDS, REACH_SECONDS)
    people = video.record("entities", Entities, samples)
    if side is None:
        side = people.team[people.track == max(holders, key=holders.__getitem__)][0]
    in_kit = wears_kit(people, video, samples, side)
    held = narrated.held[samples.start - video.camera_shot_at(play.middle).start :][: len(people)]

    def row(time: float) -> int:
        return min(max(round(time * FPS) - samples.start, 0), len(people) - 1)

    def holding(play: Play) -> slice:
        first, last = play.start + (play.end - play.start) * np.array(holding_shares(play.family))
        return slice(row(first), row(last) + 1)

    # The ball last changed hands in this play, or else in the last one but for dribbles.
    others = (other for other in reversed(before) if other.action is not Action.DRIBBLE)
    change = play if play.action in TAKINGS else next(others, None)
    caught, passed = row(change.end) if change else 0, np.zeros(held.shape)
    if change and change.action in TAKINGS:
        caught = holding(change).start
    elif change and change.action is Action.PASS and caught:
        passed[holding(change)] = held[holding(change)]
    during, aspect = holding(play), video.header.aspect
    now = (during.start + during.stop - 1) // 2
    is_player = follow_player(people, aspect, holders, now, in_kit, held[caught:now], passed)
    if not play.is_shot and (held * is_player)[during].sum() < MIN_HELD_SHARE * held[during].sum():
        return None
    return Trail(samples, now, people, in_kit, is_player)
