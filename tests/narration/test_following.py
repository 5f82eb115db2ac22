"""Boxes that are a fifth of the picture high, on paths that are known."""

from dataclasses import replace

import numpy as np
import pytest

from courtside.cache.records import Entities
from courtside.narration.following import follow_player
from courtside.narration.shirts import PLAYER_PROBABILITIES

SAMPLES, NOW = 40, 30
VOTES = PLAYER_PROBABILITIES[0]
"""From this on, a box's number counts."""
STILL, FAR = np.full(SAMPLES, 0.5), np.full(SAMPLES, 0.9)
CROSSING = np.linspace(0.2, 0.8, SAMPLES)
"""It meets the one who stands still in the middle samples."""


def followed(places, tracks, holders, *, in_kit=True, held=None, passed=0.0, now=NOW):
    """`places` and `tracks` have a row for each slot."""
    track = np.transpose([np.broadcast_to(names, SAMPLES) for names in tracks])
    boxes = np.transpose(places)[..., None] * [1, 0, 1, 0] + [-0.04, 0.5, 0.04, 0.7]
    people = replace(Entities(*[track] * 12), boxes=boxes * (track >= 0)[..., None])
    in_kit, passed = (np.broadcast_to(values, track.shape) for values in (in_kit, passed))
    held = np.zeros((0, len(tracks))) if held is None else held
    return follow_player(people, 1, holders, now, in_kit, held, passed)


def broken(first, second, gap=(20, 20)):
    return np.repeat([first, -1, second], np.diff([0, *gap, SAMPLES]))


def test_a_player_who_meets_nobody_stays_in_their_track():
    is_player = followed([STILL, FAR], [0, 1], {0: 1})
    assert is_player[:, 0].min() > 0.85
    assert is_player[:, 1].max() < 0.01


@pytest.mark.parametrize(("jump", "is_same"), [(0.01, True), (0.3, False)])
def test_a_track_continues_one_that_ended_just_then_and_there(jump, is_same):
    places = STILL - jump * (np.arange(SAMPLES) < 20)
    first = followed([places], [broken(0, 1)], {1: 1})[0, 0]
    assert first > 0.8 if is_same else first < 0.05


def test_a_drive_goes_on_behind_a_defender():
    tracks, in_kit = [broken(0, 1, (18, 23)), 2], [True, False]
    is_player = followed([CROSSING, STILL], tracks, {1: 1}, in_kit=in_kit)
    assert is_player[0, 0] > VOTES


def test_a_meeting_with_a_teammate_may_be_a_swap_but_one_with_an_opponent_is_not():
    teammate, opponent = (
        followed([CROSSING, STILL], [0, 1], {0: 1}, in_kit=[True, same])[0, 1]
        for same in (True, False)
    )
    assert 0.05 < teammate < 0.3
    assert opponent < 0.01


def test_the_dribbler_is_the_shooter_though_a_teammates_box_covers_the_release():
    tracks, dribbling = [broken(0, 0, (17, 23)), 1], np.tile([0.9, 0.0], (16, 1))
    held = np.vstack([dribbling, np.tile([0.0, 0.9], (4, 1))])
    is_player = followed([CROSSING, STILL], tracks, {1: 0.8, 0: 0.2}, held=held, now=20)
    assert is_player[0, 0] > VOTES > is_player[0, 1]


def test_a_player_does_not_catch_their_own_pass():
    passed = np.zeros((SAMPLES, 2))
    passed[18:24, 0] = 0.9
    passer, other = followed([STILL, FAR], [0, 1], {0: 0.7, 1: 0.3}, passed=passed)[NOW]
    assert passer < 0.1 < VOTES < other


@pytest.mark.parametrize("seed", range(20))
def test_the_player_is_in_one_box_at_most_and_never_in_an_empty_slot(seed):
    rng = np.random.default_rng(seed)
    names = np.arange(4)[:, None] + 4 * (rng.random((4, SAMPLES)) < 0.1).cumsum(1)
    names[rng.random(names.shape) < rng.random()] = -1
    names[0, 5], now = 0, rng.integers(SAMPLES)
    held = rng.dirichlet(np.ones(5), rng.integers(now + 1))[:, :4]
    places, in_kit = rng.random((4, 1)) + 0.01 * rng.normal(size=names.shape), names.T % 2 == 0
    is_player = followed(places, names, {0: 0.6, 99: 0.4}, in_kit=in_kit, held=held, now=now)
    assert (is_player >= 0).all()
    assert is_player.sum(1).max() <= 1 + 1e-9
    assert not is_player[names.T < 0].any()
