"""Points without a court's lines, on scenes that OpenCV projects."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from toy_games import MADE, board, drafted, seen

from courtside.basketball.actions import Action
from courtside.basketball.game import GamePlay
from courtside.cache.records import HoopEvents
from courtside.game.places import placed
from courtside.game.sightings import Place, Range, Sighting
from courtside.narration.shot_range import find_range, flight_seconds

SIDE_VIEW = {"camera": (3, -11, 1.6), "focal": 0.8, "size": (1280, 720)}


def filmed(shooter, camera, focal, size, height=1.9, rim=3.05, share=0.9, flight=None):
    """The range of a player at (x, y), with the hoop at the origin."""
    forward = np.array([shooter[0] / 2, shooter[1] / 2, 2]) - camera
    right = np.cross(forward, [0, 0, 1])
    axes = np.array([right, np.cross(forward, right), forward])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    pixels = focal * max(size)
    lens = np.array([[pixels, 0, size[0] / 2], [0, pixels, size[1] / 2], [0, 0, 1]])
    ends = np.outer([-0.23, 0.23], axes[0]) + np.array([0, 0, rim])
    points = np.array([*ends, (*shooter, height), (*shooter, 0)]) - camera
    shown = cv2.projectPoints(points @ axes.T, np.zeros(3), np.zeros(3), lens, None)[0]
    left, right, head, feet = shown[:, 0] / size
    box = np.array([feet[0] - 0.02, head[1], feet[0] + 0.02, feet[1]])
    people = SimpleNamespace(
        track=np.array([[7]]), boxes=box[None, None], rim_seen=np.ones(1, bool)
    )
    hoops = SimpleNamespace(hoop_ring=np.r_[(left + right) / 2, right[0] - left[0]][None, None])
    return find_range(people, hoops, {7: share}, size[0] / size[1], flight)


def told(found, action="jump_shot", **board_options):
    scoreboard = board(120, **board_options)
    [play] = drafted([replace(seen(5, action, MADE), range=found)], scoreboard).plays
    assert play.position is None
    return play


def points_of(found, action="jump_shot"):
    return told(found, action).points


def test_stated_points_are_right_from_any_camera():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(150):
        metres = rng.choice([rng.uniform(1, 6.4), rng.uniform(7.4, 9)])
        turn, view = rng.uniform(-1.5, 1.5, 2)
        away = rng.uniform(12, 20)
        found = filmed(
            (metres * np.cos(turn), metres * np.sin(turn)),
            (away * np.cos(view), away * np.sin(view), rng.uniform(0.2, 5)),
            rng.uniform(0.6, 1.3),
            [(1280, 720), (720, 1280)][rng.integers(2)],
            rng.uniform(1.7, 2.3),
        )
        if found and (points := points_of(found)):
            verdicts.append(points == (3 if metres > 7 else 2))
    assert len(verdicts) > 30
    assert np.mean(verdicts) > 0.95


@pytest.mark.parametrize(("metres", "points"), [(2.5, 2), (7.0, None), (10.0, 3)])
def test_a_shot_from_near_the_arc_stays_blank(metres, points):
    assert points_of(filmed((metres, 0), **SIDE_VIEW)) == points


def thrown(metres, degrees):
    """The seconds that a ball takes to a ring 0.7 m above the hands."""
    return np.sqrt(2 * (metres * np.tan(np.radians(degrees)) - 0.7) / 9.81)


@pytest.mark.parametrize("degrees", [46, 50, 55])
def test_the_flights_time_settles_a_shot_from_behind_and_slow_motion_does_no_harm(degrees):
    view = {"camera": (13, 1, 1.6), "focal": 0.8, "size": (1280, 720)}
    flights = None, thrown(3.3, degrees), 4 * thrown(3.3, degrees)
    untimed, timed, slow = (filmed((3.3, 0), **view, flight=flight) for flight in flights)
    assert timed.near < 3.3 < timed.metres[-1] < 6 < untimed.metres[-1]
    assert slow.metres[-1] == pytest.approx(untimed.metres[-1], rel=0.1)
    assert points_of(timed) == 2
    assert points_of(filmed((7.5, 0), **view, flight=thrown(7.5, degrees))) != 2


@pytest.mark.parametrize(("arrival", "seconds"), [(6, pytest.approx(1.05)), (-9, None)])
def test_a_flight_lasts_from_above_the_shooter_to_the_hoop(arrival, seconds):
    samples, known = np.arange(25), np.ones(25, bool)
    people = SimpleNamespace(
        track=np.tile([3, 7], (25, 1)),
        boxes=np.tile([[0.1, 0.2, 0.2, 0.4], [0.4, 0.5, 0.5, 0.7]], (25, 1, 1)),
        ball=np.column_stack([np.full(25, 0.45), 0.49 + 0.02 * (4.5 - samples)]),
        ball_seen=known,
        ball_filled=~known,
    )
    hoop = HoopEvents(known, np.where(samples == 15, arrival, -9), np.full(25, -9))
    assert flight_seconds(people, hoop, 7) == seconds


def test_only_a_jump_tells_a_two_from_a_free_throw():
    found = filmed((4.4, 0), **SIDE_VIEW)
    assert [points_of(found, action) for action in ("shot", "jump_shot")] == [None, 2]


@pytest.mark.parametrize(("x", "points"), [(5.9, None), (4.0, 2)])
def test_without_a_clock_even_a_jump_shot_from_the_line_may_be_a_free_throw(x, points):
    [play] = drafted([seen(5, "jump_shot", MADE, at=(x, 7.6))], court="nba").plays
    assert play.points == points


@pytest.mark.parametrize("action", ["layup", "free_throw"])
def test_a_kind_that_the_range_denies_is_left_out(action):
    assert told(filmed((8, 0), **SIDE_VIEW), action).action == "shot"


@pytest.mark.parametrize(("metres", "facts"), [(4.4, ("free_throw", 1)), (2.5, ("shot", None))])
def test_a_free_throw_that_the_range_doubts_has_no_points(metres, facts):
    play = told(filmed((metres, 0), **SIDE_VIEW), "free_throw")
    assert (play.action, play.points) == facts


def test_a_stopped_clock_tells_a_free_throw_whatever_the_range():
    play = told(filmed((8, 0), **SIDE_VIEW), "shot", scores={0: (0, 0)}, stopped=[(0, 20)])
    assert (play.action, play.points) == ("free_throw", 1)


@pytest.mark.parametrize("fault", [{"rim": 0}, {"share": 0.4}, {"focal": 3.5}])
def test_a_floor_logo_an_unlikely_shooter_and_a_cut_off_player_give_no_range(fault):
    assert filmed((2.5, 0), **SIDE_VIEW | fault) is None


@pytest.mark.parametrize(
    ("by_lines", "metres", "track", "points"),
    [(0.65, 7.4, 1, 3), (0.65, 7.4, None, None), (0.4, 7.4, 1, None), (0.99, 5, 1, 3)],
)
def test_a_range_tips_a_close_call_of_the_lines_and_no_other(by_lines, metres, track, points):
    shot = GamePlay(0, 2, "", action=Action.JUMP_SHOT, track=track, video="a")
    places = {"fiba": Place(three_probability=by_lines)}
    sighting = Sighting(shot, (0, 2), places=places, range=Range([metres]))
    assert placed(shot, sighting, ["fiba"], is_stopped=False).points == points
