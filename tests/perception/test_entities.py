import numpy as np
import pytest
from scenes import GREY, NAVY, WHITE, ball, detections, follow, person

from courtside.cache.labels import NONE, Kind
from courtside.cache.store import stack
from courtside.perception.ball.path import find_ball
from courtside.perception.geometry import centres
from courtside.perception.tracking.kits import Teams
from courtside.perception.tracking.tracks import link_people


def test_crossing_players_keep_their_track_and_team_and_the_referee_has_none():
    samples = []
    for n in range(21):
        # While they overlap, the far player's box shows the near one's kit.
        far = person(0.7 - 0.02 * n, 0.5, WHITE if n == 10 else NAVY)
        referee = person(0.5, 0.8, GREY, Kind.PLAYER if n % 5 == 0 else Kind.REFEREE)
        samples.append([person(0.3 + 0.02 * n, 0.52, WHITE), far, referee][:: 1 if n % 2 else -1])
    entities = follow(samples)
    for y, team, role in [(0.52, 0, Kind.PLAYER), (0.5, 1, Kind.PLAYER), (0.8, NONE, Kind.REFEREE)]:
        slots = np.isclose(centres(entities.boxes)[..., 1], y)
        assert slots.sum() == 21
        assert set(entities.team[slots]) == {team}
        assert set(entities.role[slots]) == {role}
        assert len(set(entities.track[slots])) == 1


def two_teams(n):
    return [person(0.1 + 0.1 * k + 0.01 * n, 0.2, kit) for k, kit in enumerate([WHITE, NAVY] * 2)]


@pytest.mark.parametrize(("changed", "tracks"), [(range(8, 30), 2), (range(8, 12), 1)])
def test_a_track_that_leaves_with_an_opponent_is_cut_but_not_for_a_glimpse(changed, tracks):
    kits = [NAVY if n in changed else WHITE for n in range(30)]
    entities = follow(
        [[*two_teams(n), person(0.3 + 0.01 * n, 0.7, kit)] for n, kit in enumerate(kits)]
    )
    slots = np.isclose(centres(entities.boxes)[..., 1], 0.7)
    assert len(set(entities.track[slots])) == tracks
    assert entities.team[slots].tolist() == [tracks == 2 and kit == NAVY for kit in kits]


def test_a_lone_player_who_runs_into_shadow_keeps_their_track():
    entities = follow([[person(0.3 + 0.01 * n, 0.5, GREY if n > 14 else WHITE)] for n in range(30)])
    assert set(entities.track[:, 0]) == {0}


def test_a_player_hidden_during_a_fast_pan_is_found_again():
    samples = [[person(0.95 - 0.08 * n, 0.5, WHITE)] for n in range(10)]
    samples[1:5] = [], [], [], []
    assert set(follow(samples, pan=-0.8).track[:, 0]) == {0, NONE}


def test_a_faint_box_in_one_sample_is_nobody():
    samples = [[person(0.2, 0.5, WHITE)] for _ in range(8)]
    samples[3].append(person(0.8, 0.2, NAVY, score=0.35))
    assert (follow(samples).role != Kind.EMPTY).sum(1).tolist() == [1] * 8


def test_a_ball_hidden_for_ten_samples_is_filled_in_and_flagged_despite_a_decoy():
    x = 0.1 + 0.02 * np.arange(30)
    samples = [[] if 10 <= n < 20 else [ball(x[n], 0.6)] for n in range(30)]
    for n in (3, 14, 25):
        samples[n].append(ball(0.9, 0.1, score=0.8))
    entities = follow(samples)
    np.testing.assert_allclose(entities.ball, np.column_stack([x, np.full(30, 0.6)]), atol=1e-6)
    assert np.flatnonzero(entities.ball_filled).tolist() == list(range(10, 20))
    assert (entities.ball_seen == ~entities.ball_filled).all()


def test_a_ball_lost_for_long_is_held_and_neither_seen_nor_filled():
    first, second = 0.1 + 0.02 * np.arange(8), 0.7 + 0.02 * np.arange(8)
    entities = follow(
        [[ball(x, 0.5)] for x in first] + [[]] * 20 + [[ball(x, 0.5)] for x in second]
    )
    assert not (entities.ball_seen | entities.ball_filled)[8:28].any()
    assert entities.ball[:, 0] == pytest.approx([*first, *[first[-1]] * 20, *second])


def test_a_head_in_the_crowd_and_a_logo_on_the_screen_lose_to_a_fainter_ball():
    x = 0.3 + 0.01 * np.arange(30)
    samples = [
        [ball(0.9 - 0.02 * n, 0.2, 0.7), ball(0.95, 0.9, 0.7), ball(x[n], 0.6, 0.45)]
        for n in range(30)
    ]
    assert follow(samples, pan=-0.2).ball[:, 0] == pytest.approx(x)


def test_orange_shorts_lose_to_a_fainter_ball_of_the_right_size():
    x = 0.2 + 0.02 * np.arange(20)
    samples = []
    for place in x:
        box, *rest = ball(place, 0.52, 0.8)
        shorts = np.add(box, [-0.02, -0.03, 0.02, 0.03]), *rest
        samples.append([person(place, 0.5, WHITE), shorts, ball(place, 0.2, 0.5)])
    assert follow(samples).ball[:, 1] == pytest.approx(0.2)


def test_the_path_keeps_to_a_near_ball_where_a_far_one_is_briefly_surer():
    samples = [[ball(0.2 + 0.02 * n, 0.5, 0.4 if 8 <= n < 13 else 0.8)] for n in range(20)]
    for n in range(8, 13):
        box, *rest = ball(0.2 + 0.02 * n, 0.55, 0.7)
        samples[n].append((np.add(box, [0.005, 0.009, -0.005, -0.009]), *rest))
    assert follow(samples).ball[:, 1] == pytest.approx(0.5)


def test_a_ball_held_still_for_a_free_throw_is_the_ball():
    assert follow([[person(0.5, 0.5, WHITE), ball(0.51, 0.45)]] * 30).ball_seen.all()


def test_possession_follows_a_steal_but_not_a_pass_that_flies_by():
    people = [
        person(0.2, 0.5, WHITE),
        person(0.4, 0.5, NAVY),
        person(0.6, 0.5, WHITE),
        person(0.8, 0.5, NAVY),
    ]
    x = [0.2] * 5 + [0.27, 0.33, 0.4, 0.47, 0.53] + [0.6] * 5 + [0.67, 0.73] + [0.8] * 5
    entities = follow([[*people, ball(place, 0.5)] for place in x])
    assert entities.holder.tolist() == [0] * 5 + [NONE] * 5 + [2] * 5 + [NONE] * 2 + [3] * 5
    assert entities.attacking.tolist() == [0] * 17 + [1] * 5


@pytest.mark.parametrize("samples", [1, 2, 7])
def test_an_empty_court_has_nobody_and_no_ball(samples):
    entities = follow([[]] * samples)
    for values in (entities.boxes, entities.role, entities.ball, entities.ball_seen, entities.rim):
        assert not values.any()
    for values in (entities.track, entities.team, entities.holder, entities.attacking):
        assert (values == NONE).all()


def test_a_decoy_is_never_the_ball_even_alone_flickering_and_behind_a_passing_player():
    samples = [[person(0.3 + 0.01 * n, 0.5, WHITE)] for n in range(30)]
    for n in range(30):
        if n % 4 != 3:
            samples[n].append(ball(0.6 - 0.01 * n, 0.5, 0.95))
    entities = follow(samples, pan=-0.1)
    assert not (entities.ball_seen | entities.ball_filled).any()


def test_a_ball_that_passes_a_faint_mark_is_seen_there():
    samples = [[ball(0.2 + 0.02 * n, 0.5, 0.9), ball(0.5, 0.5, 0.03)] for n in range(30)]
    assert follow(samples).ball_seen.all()


def test_a_running_players_head_loses_to_a_slightly_fainter_ball():
    x = 0.2 + 0.015 * np.arange(20)
    samples = [
        [person(at, 0.5, WHITE), ball(at, 0.415, 0.6), ball(at + 0.03, 0.55, 0.5)] for at in x
    ]
    assert follow(samples).ball[:, 1] == pytest.approx(0.55)


def test_a_gap_between_uneven_samples_is_filled_by_time():
    time = np.array([0, 0.1, 0.2, 0.3, 0.33, 0.9, 1.0, 1.1])
    boxes = stack(detections([] if t == 0.33 else [ball(0.1 + 0.3 * t, 0.5, 0.9)]) for t in time)
    path = find_ball(boxes, time, np.zeros((8, 2, 3)), 16 / 9, gap=1.2)
    assert path.position[:, 0] == pytest.approx(0.1 + 0.3 * time)
    assert path.filled.tolist() == (time == 0.33).tolist()


def test_a_coach_and_a_seated_fan_are_dropped_but_not_a_faint_fifth_player():
    def sample(n):
        def running(x, y, kit, score):
            return person(x + 0.01 * n, y, kit, score=score)

        light = [running(0.1 + 0.15 * k, 0.5, WHITE, 0.7) for k in range(5)]
        dark = [running(0.1 + 0.15 * k, 0.8, NAVY, 0.7 if k else 0.5) for k in range(5)]
        return [
            *light,
            *dark,
            running(0.5, 0.2, WHITE, 0.6),
            person(0.9, 0.2, GREY, Kind.REFEREE, 0.5),
        ]

    entities = follow([sample(n) for n in range(15)])
    y = centres(entities.boxes)[..., 1][entities.role != Kind.EMPTY]
    assert sorted(y.round(2)) == [0.5] * 75 + [0.8] * 75
    on_court = follow([sample(n) for n in range(15)], outside=np.zeros((15, 27)))
    assert (on_court.team == 0).sum() == 6 * 15


def test_a_huddle_of_twenty_in_one_kit_keeps_its_tracks():
    places = [(0.4 + 0.012 * (k % 5), 0.4 + 0.02 * (k // 5)) for k in range(20)]
    boxes = stack(detections([person(x, y, WHITE) for x, y in places]) for _ in range(3))
    links = link_people(boxes, np.zeros((3, 2, 3)), Teams.fit(boxes), 10, 16 / 9, 0.6)
    assert links[:, :20].tolist() == [list(range(20))] * 3
