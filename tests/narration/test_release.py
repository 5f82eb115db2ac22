"""Finding the shooter by the ball's arc, in scenes that are laid out by hand."""

from dataclasses import replace

import numpy as np
import pytest
from scenes import NAVY, WHITE, follow, person

from courtside.cache.labels import Kind
from courtside.narration.release import release_fits

TIME, RELEASE = np.arange(20) / 10, 0.7


def shot(seen_from, pan=0.0, gravity=1.0):
    """Track 0 shoots over track 1. Track 2 stands where the arc would have begun much earlier."""
    places = (0.3, 0.6, WHITE), (0.37, 0.6, NAVY), (0.2, 0.9, NAVY)
    people = follow([[person(x + pan * t, y, kit) for x, y, kit in places] for t in TIME], pan)
    since = TIME - RELEASE
    ball = np.column_stack(
        [0.3 + 0.2 * since + pan * TIME, 0.5 - 0.7 * since + gravity / 2 * since**2]
    )
    affine = np.tile([[0, 0, pan], [0, 0, 0]], (len(TIME), 1, 1))
    return replace(people, ball=ball, ball_seen=since >= seen_from), affine


@pytest.mark.parametrize("pan", [0, 0.15])
def test_the_arc_leads_back_past_the_defender_under_its_first_sample(pan):
    fits = release_fits(*shot(seen_from=0.3, pan=pan), RELEASE - 0.45, 16 / 9)
    assert fits[0] > 0.5
    assert max(fits[1], fits[2]) < fits[0] / 5


def test_a_head_that_was_taken_for_the_ball_does_not_bend_the_arc():
    people, affine = shot(seen_from=0.2)
    people.ball[[9, 13]] = 0.37, 0.52
    fits = release_fits(people, affine, RELEASE - 0.45, 16 / 9)
    assert max(fits, key=fits.get) == 0


@pytest.mark.parametrize("fault", [{"seen_from": 0.8}, {"seen_from": 0, "gravity": 0}])
def test_a_ball_that_is_hardly_seen_or_does_not_fall_names_nobody(fault):
    assert release_fits(*shot(**fault), RELEASE - 0.45, 16 / 9) == {}


def test_a_shooter_who_was_taken_for_a_referee_is_not_replaced_by_a_neighbour():
    people, affine = shot(seen_from=0.2)
    people.role[people.track == 0] = Kind.REFEREE
    fits = release_fits(people, affine, RELEASE - 0.45, 16 / 9)
    assert max(fits, key=fits.get) == 0
