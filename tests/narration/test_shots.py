"""What the hoop judge's evidence does to the shipped narrator's shots, on evidence laid by hand."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scenes import NAVY, WHITE, detections, follow, person
from scipy.special import expit
from simulated_caches import clips, watch_hoop, write_video

from courtside.basketball.actions import Action
from courtside.basketball.events import Play
from courtside.cache.labels import Kind
from courtside.cache.records import HoopEvents, Hoops
from courtside.cache.store import stack
from courtside.game.sightings import Sighting
from courtside.narration.calibration import PRIOR, Fact, calibrate, shipped_calibration
from courtside.narration.dribbles import join_dribbles
from courtside.narration.facts import decide
from courtside.narration.footage import Footage
from courtside.narration.formation import team_1_is_further_out
from courtside.narration.shots import as_in_a_workout, without_echoes
from courtside.narration.sightings import begun_before_cuts
from courtside.narration.spotting import Spot, separate
from courtside.narration.visits import find_visits
from courtside.perception.tracking.kits import Teams
from courtside.settings.models import CaptionSettings
from courtside.stages.predict import caption_video
from courtside.weights.catalog import SHIPPED_NARRATOR


def seen(samples, arrivals=(), baskets=(), watched=slice(None)):
    """A hoop at which a ball surely arrives, and goes in, at these seconds."""
    odds, is_watched = np.full((2, samples), -8.0), np.zeros(samples, bool)
    for row, times in zip(odds, (arrivals, baskets), strict=True):
        row[[round(10 * time) for time in times]] = 8
    is_watched[watched] = True
    return HoopEvents(is_watched, *(odds * is_watched))


def test_a_ball_that_rattles_in_is_one_visit_and_a_second_shot_is_another():
    hoop = seen(60, arrivals=[2, 3], baskets=[3.2])
    [visit] = find_visits(hoop, shots=[1.4])
    assert (visit.start, visit.end, visit.basket) == (2, 3, 8)
    assert [(v.start, v.basket) for v in find_visits(hoop, shots=[1.4, 2.7])] == [(2, -8), (3, 8)]


def test_a_ball_that_bounces_on_the_ring_three_times_is_one_visit():
    [visit] = find_visits(seen(70, arrivals=[2, 2.9, 3.8], baskets=[4]), shots=[1.4])
    assert (visit.start, visit.end, visit.basket) == (2, 3.8, 8)


@pytest.mark.parametrize(("arrivals", "baskets"), [([2], [8]), ([2, 3.6], [-8, 8])])
def test_a_ball_that_drops_in_late_is_the_same_unless_another_arrives(arrivals, baskets):
    visits = find_visits(seen(70, arrivals, baskets=[3.7]), shots=[1.4])
    assert [visit.basket for visit in visits] == baskets


@pytest.fixture(scope="module")
def shot():
    """A clip whose one shot the narrator finds, and when its ball arrives."""
    for clip in clips(40):
        shots = [event for event in clip.events if event.action.family is Action.SHOT]
        is_clear = clip.scene.entities.rim_seen.all() and len(clip.scene) == 100
        if is_clear and [s.action for s in shots] == ["jump_shot"] and 4.5 < shots[0].end < 8.5:
            return clip, shots[0].end - 0.4
    raise AssertionError


def narrated(folder, clip, events, rim_score=0.9, **settings):
    write_video(folder, [clip])
    watch_hoop(folder, events, rim_score)
    return caption_video(folder, SHIPPED_NARRATOR, CaptionSettings(**settings))


def shots_of(captions):
    return [play for play in captions.events if play.action.family is Action.SHOT]


@pytest.mark.parametrize("outcome", ["made", "missed"])
def test_the_hoop_decides_the_outcome_whatever_the_path_suggests(shot, tmp_path, outcome):
    clip, time = shot
    events = seen(100, [time], [time + 0.2] if outcome == "made" else [])
    [play] = shots_of(narrated(tmp_path, clip, events))
    assert play.outcome == outcome
    assert play.outcome_probability > 0.9


@pytest.mark.parametrize(("odds", "told"), [(1, 1), (-1, 0)])
def test_a_shooter_who_fills_the_picture_needs_the_judge_to_agree(
    shot, tmp_path, monkeypatch, odds, told
):
    monkeypatch.setattr("courtside.narration.reading.CLOSE_UP_HEIGHT", 0)
    clip, time = shot
    events = seen(100, [time])
    events.arrival[events.arrival > 0] = odds
    assert len(shots_of(narrated(tmp_path, clip, events))) == told


@pytest.mark.parametrize(
    ("action", "end", "pass_ends", "start"),
    [("shot", 5.5, 2, 3.65), ("shot", 5.5, 4.5, 4.5), ("shot", 6.5, 2, 5), ("rebound", 5.5, 2, 5)],
)
def test_a_shot_that_arrives_just_after_a_cut_begins_before_it(action, end, pass_ends, start):
    earlier = Sighting(Play(1, pass_ends, "", action=Action.PASS), (0, 4.9))
    later = Sighting(Play(5, end, "", action=Action(action)), (5, 9))
    first, second = begun_before_cuts([earlier, later], 0)
    assert (first, second.play.start, second.play.end) == (earlier, start, end)


def test_a_hoop_that_is_lost_as_the_ball_arrives_shows_no_miss(shot, tmp_path):
    clip, time = shot
    events = seen(100, [time], watched=slice(round(10 * time) + 2))
    [play] = shots_of(narrated(tmp_path, clip, events))
    assert play.outcome is None


def test_a_ball_that_may_not_have_reached_the_hoop_shows_no_miss(shot, tmp_path):
    clip, time = shot
    events = seen(100)
    events.arrival[round(10 * time)] = -1
    [play] = shots_of(narrated(tmp_path, clip, events))
    assert play.outcome is None


def test_a_ball_that_reaches_the_hoop_was_no_pass():
    layup = Spot(14, 1.4, 1.8, 0.6, Action.LAYUP, {}, arrives=True)
    lob = Spot(18, 1.8, 1.4, 0.9, Action.PASS, {})
    assert [spot.action for spot in separate([layup, lob], 5)] == ["layup"]
    assert [spot.action for spot in separate([replace(layup, arrives=False), lob], 5)] == ["pass"]
    for action, count in ((Action.PASS, 1), (Action.DRIBBLE, 1), (Action.REBOUND, 2)):
        assert len(separate([layup, Spot(21, 2.1, 1, 0.9, action, {})], 5)) == count


def attempt(start, narrator=5, arrival=8, basket=-8):
    evidence = {Fact.SHOT: (narrator, arrival), Fact.BASKET: (0, basket)}
    return Spot(0, start + 1, 2, 0.9, Action.LAYUP, evidence, arrives=arrival > 3)


@pytest.mark.parametrize(
    ("first", "second", "starts"),
    [
        (attempt(0, arrival=-2), attempt(1.8), [1.8]),
        (attempt(0, arrival=-2), attempt(3), [0, 3]),
        (attempt(0), attempt(1.8, narrator=-5, basket=8), [0, 1.8]),
        (attempt(0, arrival=2, basket=2), attempt(1.8), [0, 1.8]),
        (attempt(0, basket=8), attempt(2, narrator=-5), [0]),
        (attempt(0, basket=8), attempt(2, narrator=-5, basket=8), [0, 2]),
        (attempt(0, basket=8), attempt(4, narrator=-5), [0, 4]),
    ],
    ids=["a fake", "an air ball", "a tip-in", "a faint basket", "a bounce", "two balls", "later"],
)
def test_a_fake_before_a_shot_and_a_bounce_after_a_basket_are_no_shots(first, second, starts):
    assert [spot.start for spot in without_echoes([first, second])] == pytest.approx(starts)


def test_no_basket_is_told_at_a_watched_hoop_where_none_arrives(shot, tmp_path):
    plays = shots_of(narrated(tmp_path, shot[0], seen(100), threshold=0.05))
    assert plays
    assert not any(play.outcome for play in plays)


def test_a_basket_that_only_the_hoop_shows_is_a_shot(shot, tmp_path):
    clip, time = shot
    first, _ = shots_of(narrated(tmp_path, clip, seen(100, [1.5, time], [1.7])))
    assert (first.outcome, first.end) == ("made", pytest.approx(1.9, abs=0.5))


def test_a_doubtful_hoop_at_which_nothing_arrives_is_not_basketball(shot, tmp_path):
    captions = narrated(tmp_path, shot[0], seen(100), rim_score=0.3)
    assert not captions.events
    assert "not taken for basketball" in captions.warnings[0]
    assert narrated(tmp_path, shot[0], seen(100), rim_score=0.3, needs_rim=False).events
    for watched in (slice(None), slice(round(10 * shot[1]) + 2)):
        events = seen(100, [shot[1]], watched=watched)
        assert narrated(tmp_path, shot[0], events, rim_score=0.3).events


@pytest.mark.parametrize(("samples", "is_basketball"), [(14, False), (25, True)])
def test_a_hoop_that_only_passes_through_the_picture_vouches_for_nothing(samples, is_basketball):
    in_view, footage = np.arange(100)[:, None] < samples, Footage(1280)
    hoops = Hoops(np.full((100, 1, 3), 0.05), 0.9 * in_view, in_view - 1)
    wide = np.ones(100, bool)
    footage.add(SimpleNamespace(hoops=hoops, wide=wide, rim_seen=wide, ball_seen=wide), [])
    assert footage.is_basketball == is_basketball


def test_stretches_of_a_dribble_are_one_play_up_to_a_pass_or_a_long_gap():
    middles = [(1, "dribble"), (3.5, "dribble"), (5, "pass"), (6.5, "dribble"), (10, "dribble")]
    joined = join_dribbles([Spot(0, at, 2, 0.9, Action(action), {}) for at, action in middles])
    assert [(spot.start, spot.end) for spot in joined] == [(0, 4.5), (4, 6), (5.5, 7.5), (9, 11)]


@pytest.mark.parametrize("side", [0.1, 0.9])
def test_the_team_that_stands_further_from_the_hoop_is_told_at_either_end(side):
    rim = (side - 0.02, 0.25, side + 0.02, 0.27), Kind.RIM, 0.9, (0, 0, 0)
    places = [(side + (0.5 - side) * out, y) for out in (0.5, 1) for y in (0.4, 0.7)]
    people = [person(*at, kit) for at, kit in zip(places, [WHITE, WHITE, NAVY, NAVY], strict=True)]
    assert (team_1_is_further_out(follow([[*people, rim]] * 5), 16 / 9) > 1).all()
    assert np.isnan(team_1_is_further_out(follow([people] * 5), 16 / 9)).all()


@pytest.mark.parametrize(
    ("kits", "are_teams"),
    [
        ([WHITE], False),
        ([WHITE, NAVY], False),
        ([WHITE, WHITE, NAVY, NAVY], True),
        ([(50, 40 * np.cos(turn), 40 * np.sin(turn)) for turn in range(6)], False),
    ],
    ids=["alone", "one against one", "two against two", "no kits"],
)
def test_teams_need_two_distinct_kits_on_several_players_each(kits, are_teams):
    rng = np.random.default_rng(0)
    boxes = stack(
        detections([person(0.1 * n, 0.5, kit + rng.normal(0, 3, 3)) for n, kit in enumerate(kits)])
        for _ in range(20)
    )
    assert Teams.fit(boxes).are_worn(boxes) == are_teams


def test_calibration_finds_known_weights_and_keeps_its_prior_without_examples():
    rng = np.random.default_rng(0)
    evidence = rng.normal(0, 3, (3000, 2))
    holds = rng.random(3000) < expit(evidence @ [0.1, 0.6] + 1)
    weights = calibrate(Fact.BASKET, list(zip(evidence, holds, strict=True)))
    assert weights == pytest.approx([0.1, 0.6, 1], abs=0.1)
    assert calibrate(Fact.BASKET, []) == list(PRIOR[Fact.BASKET])


@pytest.mark.parametrize(("players", "action"), [(1, "shot"), (7, "free_throw")])
def test_a_free_throw_without_kits_needs_players_who_line_up(players, action):
    evidence = {Fact.KIND: (5, 3)}
    scene = SimpleNamespace(people=SimpleNamespace(role=np.full((40, players), Kind.PLAYER)))
    spot = as_in_a_workout(Spot(20, 2, 2, 0.99, Action.FREE_THROW, evidence), scene)
    assert decide(spot, shipped_calibration()).facts.action == action
