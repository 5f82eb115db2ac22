from dataclasses import replace

import numpy as np
import pytest

from courtside.cache.records import Entities, Numbers
from courtside.narration.pieces import before_a_swap, earlier_pieces


@pytest.mark.parametrize(
    ("gap", "shift", "pieces"),
    [(3, 0.03, [0]), (3, 0.15, []), (12, 0.15, [0]), (20, 0.03, [])],
    ids=str,
)
def test_a_track_continues_one_that_ended_just_then_and_there(gap, shift, pieces):
    track = np.repeat([0, -1, 1], [10, gap, 10])[:, None]
    boxes = [0.4, 0.5, 0.45, 0.7] + (track == 1)[..., None] * np.array([shift, 0, shift, 0])
    people = replace(Entities(*[track] * 12), boxes=boxes)
    assert earlier_pieces(people, 1, [1, 0, 5], 16 / 9) == pieces


@pytest.mark.parametrize(
    ("team", "then_shows", "doubted"), [(0, -1, 4), (0, 22, 4), (0, 35, 0), (1, -1, 0)]
)
def test_a_meeting_with_a_teammate_may_be_a_swap(team, then_shows, doubted):
    boxes = np.tile([[0.4, 0.5, 0.45, 0.7], [0.7, 0.5, 0.75, 0.7]], (8, 1, 1))
    boxes[[1, 4], 1] = 0.42, 0.5, 0.47, 0.7
    track, codes = np.tile([0, 1], (8, 1)), np.repeat([[22, -1], [-1, then_shows]], 4, 0)
    people = replace(Entities(*[track] * 12), boxes=boxes, team=track * team)
    before = before_a_swap(people, Numbers(codes, (codes >= 0) * 1.0), 0)
    assert np.argwhere(before).tolist() == [[sample, 0] for sample in range(doubted)]
