"""The earlier pieces of a ball handler's track, which breaks in a crowd."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from courtside.basketball.actions import Action
from courtside.cache.records import Entities, Numbers
from courtside.narration.dribbles import MAX_GAP_SECONDS
from courtside.narration.predict import Narrated
from courtside.narration.settings import FPS
from courtside.narration.shirts import MIN_PLAIN_VOTES, SURENESS_POWER, count_votes
from courtside.perception.geometry import box_iou, centres, distance, sizes

MIN_HANDLER_SHARE = 0.2
"""Of the belief in who has the ball."""
BREAK_SECONDS, BREAK_HEIGHTS, HIDDEN_HEIGHTS_PER_SECOND = (-0.6, 1.5), 0.5, 1.0
"""From the end of one piece of a player's track to the start of the next."""
CONTACT_IOU = 0.15


def handlers(narrated: Narrated, before: Narrated | None) -> list[int]:
    """The tracks with the ball in this play or in a dribble that runs into it, likeliest first."""
    shares, start = Counter(narrated.holders), narrated.play.start
    if (
        before
        and before.play.action is Action.DRIBBLE
        and start - before.play.end <= MAX_GAP_SECONDS
    ):
        shares |= Counter(before.holders)
    return [track for track, share in shares.most_common() if share >= MIN_HANDLER_SHARE]


def earlier_pieces(people: Entities, track: int, others: Iterable[int], aspect: float) -> list[int]:
    """Those of the `others` that end just before and near this track's start, as in a drive."""
    first = tuple(np.argwhere(people.track == track)[0])
    box, pieces = people.boxes[first], []
    for other in others:
        for last in map(tuple, np.argwhere(people.track == other)[-1:]):
            apart = distance(centres(box), centres(people.boxes[last]), aspect) / sizes(box)[1]
            seconds = (first[0] - last[0]) / FPS
            reach = BREAK_HEIGHTS + HIDDEN_HEIGHTS_PER_SECOND * max(seconds, 0)
            if BREAK_SECONDS[0] <= seconds <= BREAK_SECONDS[1] and apart <= reach:
                pieces.append(other)
    return [piece for piece in pieces if piece != track]


def before_a_swap(people: Entities, numbers: Numbers, track: int) -> np.ndarray:
    """(T, slots): its boxes until it last met a teammate who did not go on to show another number.

    One in ten of such meetings swaps the two tracks.
    """
    is_own, time, last = people.track == track, np.arange(len(people))[:, None], 0
    sureness = numbers.number_score**SURENESS_POWER
    own = dict(count_votes(numbers, sureness * is_own).most_common(1))
    for sample, slot in np.argwhere(is_own):
        boxes, teams = people.boxes[sample], people.team[sample]
        touches = box_iou(boxes[slot, None], boxes)[0] > CONTACT_IOU
        for other in people.track[sample, touches & (teams == teams[slot]) & ~is_own[sample]]:
            later = count_votes(numbers, sureness * (people.track == other) * (time > sample))
            if not any(n not in own and count >= MIN_PLAIN_VOTES for n, count in later.items()):
                last = sample
    return is_own & (time < last)
