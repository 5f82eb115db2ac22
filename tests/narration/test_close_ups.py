"""Whose close-up it is, in three camera shots: a close-up, the play and another close-up."""

import numpy as np
import pytest
from scenes import NAVY, WHITE, detections, follow, person

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.events import Play
from courtside.cache.labels import Kind
from courtside.cache.records import Frames, Numbers
from courtside.cache.store import Header, stack, write_cache
from courtside.narration.close_ups import MAX_VOTES, close_up_votes
from courtside.narration.scenes import VideoScenes

WIDE = [person(0.1 + 0.2 * n, 0.6, (WHITE, NAVY)[n % 2]) for n in range(4)]


def filmed(folder, middle=0.5):
    """Number 7 in white until 2 s, the play until 12 s, and then number 23 in white."""
    close = [((middle - 0.18, 0.1, middle + 0.18, 0.98), Kind.PLAYER, 0.5, WHITE)]
    shots, time = [[close] * 20, [WIDE] * 100, [close] * 20], np.arange(140) / 10
    shirts = np.repeat([7, 0, 23], [20, 100, 20])[:, None].repeat(16, 1)
    records = {
        "frames": [Frames(np.arange(140), time, np.repeat(range(3), [20, 100, 20]))],
        "detections": [stack(map(detections, shot)) for shot in shots],
        "entities": list(map(follow, shots)),
        "numbers": [Numbers(shirts, np.full(shirts.shape, 0.9))],
    }
    for name, parts in records.items():
        with write_cache(folder / f"{name}.h5", Header("a", 1280, 720, 14, 10), time) as cache:
            for part in parts:
                cache.extend(part)
    return VideoScenes(folder)


def shot(start, action=Action.JUMP_SHOT, outcome=Outcome.MADE):
    return Play(start, start + 2, "", action=action, outcome=outcome)


@pytest.mark.parametrize(
    ("play", "before", "number"),
    [
        (shot(8), None, "23"),
        (shot(8, outcome=Outcome.MISSED), None, None),
        (shot(4), None, None),
        (shot(4, Action.FREE_THROW), None, "7"),
        (shot(4, Action.SHOT), Play(3, 4, "", action=Action.PASS), None),
    ],
    ids=["a basket", "a miss", "a basket long before", "a free throw", "after a pass"],
)
def test_a_close_up_names_a_scorer_and_a_free_throws_shooter(tmp_path, play, before, number):
    votes = close_up_votes(play, before, 0, filmed(tmp_path))
    assert votes == ({number: pytest.approx(MAX_VOTES)} if number else {})


@pytest.mark.parametrize(("side", "middle"), [(1, 0.5), (0, 0.8)], ids=["an opponent", "aside"])
def test_another_player_in_a_close_up_has_no_vote(tmp_path, side, middle):
    assert not close_up_votes(shot(8), None, side, filmed(tmp_path, middle))
