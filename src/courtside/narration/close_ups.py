"""A broadcast shows the scorer close up after a basket, and the shooter before a free throw."""

from collections import Counter

import numpy as np

from courtside.basketball.actions import Action
from courtside.basketball.events import Play
from courtside.cache.labels import Kind
from courtside.cache.records import Entities, Numbers
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import FPS
from courtside.narration.shirts import SURENESS_POWER, count_votes, wears_kit
from courtside.perception.geometry import centres, is_cut_off

CUT_SECONDS, SHOWN_SECONDS = 4.0, 4.0
"""The most between the shot and the cut, and how much of the close-up is read."""
MAX_OFF_CENTRE, MIN_CLOSE_SHARE = 0.2, 0.4
MAX_VOTES, MIN_VOTES = 2.5, 0.8
"""The camera sometimes shows another, so a plain view on the shooter's track outvotes this."""


def close_up_votes(shot: Play, before: Play | None, side: int, video: VideoScenes) -> Counter[str]:
    """For the number of a shooter in this kit. `before` is the play before the shot."""
    within, votes = video.camera_shot_at(shot.middle), Counter[str]()
    shown, cut_before, cut_after = round(SHOWN_SECONDS * FPS), within.start / FPS, within.stop / FPS
    if shot.is_basket and cut_after - shot.end <= CUT_SECONDS:
        after = video.camera_shot_at(cut_after + 0.5 / FPS)
        if after != within:
            votes += _votes(slice(after.start, min(after.start + shown, after.stop)), side, video)
    kept_ball = not before or before.end < cut_before or before.action is Action.DRIBBLE
    may_be_free_throw = shot.action in (Action.FREE_THROW, Action.SHOT) and kept_ball
    if may_be_free_throw and within.start and shot.start - cut_before <= CUT_SECONDS:
        earlier = video.camera_shot_at(cut_before - 0.5 / FPS)
        votes += _votes(slice(max(earlier.stop - shown, earlier.start), earlier.stop), side, video)
    scale = MAX_VOTES / max(votes.total(), MAX_VOTES)
    return Counter({number: scale * count for number, count in votes.items() if count >= MIN_VOTES})


def _votes(samples: slice, side: int, video: VideoScenes) -> Counter[str]:
    """Of the player in the middle of the picture."""
    people = video.record("entities", Entities, samples)
    is_close = is_cut_off(people.boxes, video.header.aspect) & (people.role == Kind.PLAYER)
    off_centre = np.where(is_close, np.abs(centres(people.boxes)[..., 0] - 0.5), 1)
    is_subject = off_centre <= off_centre.min(1, keepdims=True).clip(max=MAX_OFF_CENTRE)
    if is_subject.any(1).mean() < MIN_CLOSE_SHARE:
        return Counter()
    numbers = video.record("numbers", Numbers, samples)
    counts = is_subject & wears_kit(people, video, samples, side)
    return count_votes(numbers, numbers.number_score**SURENESS_POWER * counts)
