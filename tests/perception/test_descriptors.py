import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import GREY, NAVY, WHITE, ball, detections, person, still

from courtside.cache.labels import Kind
from courtside.perception.detector.class_map import paint_class_map
from courtside.perception.pose.descriptors import describe, first_in_possession, group_skeletons
from courtside.perception.tracking.kits import Teams

TEAMS = Teams(np.array([WHITE, NAVY], float))


@given(st.integers(0, 999))
def test_equation_4_matches_a_literal_loop(seed):
    rng = np.random.default_rng(seed)
    class_map = rng.dirichlet(np.ones(4), (9, 16))
    points, detected = rng.random((5, 17, 2)), rng.random((5, 17)) < 0.7
    for skeleton, tag in enumerate(group_skeletons(points, detected, class_map)):
        sums = [0.0] * 4
        for k in range(4):
            for x, y in points[skeleton, detected[skeleton]]:
                sums[k] += class_map[int(y * 9), int(x * 16), k]
        assert tag == sums.index(max(sums))


def test_the_painted_map_shows_teams_and_ball_and_leaves_referees_out():
    things = [person(0.2, 0.5, WHITE), person(0.4, 0.5, NAVY), person(0.6, 0.5, GREY, Kind.REFEREE)]
    class_map = paint_class_map(detections([*things, ball(0.805, 0.505, 0.9)]), TEAMS, 100, 100)
    np.testing.assert_allclose(class_map.sum(-1), 1, atol=1e-6)
    assert class_map[50, [5, 20, 40, 60, 80]].argmax(-1).tolist() == [0, 1, 2, 0, 3]


def described(things, ball_at, joints, first_team=0, flow=None):
    entities = still(things, ball_at)
    padded = np.zeros((len(entities.role), 17, 3))
    padded[: len(joints)] = joints
    class_map = paint_class_map(detections(things), TEAMS, 100, 100)
    flow = np.zeros((100, 100, 2)) if flow is None else flow
    options = {"first_team": first_team, "aspect": 16 / 9, "min_confidence": 0.2}
    return describe(padded, entities, class_map, flow, **options)


def standing_at(x, y):
    return np.tile([x, y, 0.9], (17, 1))


def test_a_descriptor_holds_the_papers_ten_values():
    joints = np.zeros((1, 17, 3))
    joints[0, :3] = [0.305, 0.455, 0.9], [0.315, 0.555, 0.5], [0.9, 0.9, 0.1]
    flow = np.zeros((100, 100, 2))
    flow[45, 30], flow[55, 31] = (0.1, 0.2), (-0.3, 0.4)
    result = described(
        [person(0.31, 0.5, NAVY), person(0.8, 0.5, WHITE)], (0.4, 0.3), joints, 0, flow
    )
    expected = np.zeros((10, 17, 10))
    expected[0, 0] = 0.305, 0.455, 0.31, 0.505, 0.1, 0.2, 0.4, 0.3, 0.9, -1
    expected[0, 1] = 0.315, 0.555, 0.31, 0.505, -0.3, 0.4, 0.4, 0.3, 0.5, -1
    np.testing.assert_allclose(result.skeletons, expected, atol=1e-6)
    assert result.slot.tolist() == [0] + [-1] * 9


@pytest.mark.parametrize("first_team", [0, 1])
def test_the_ten_nearest_the_ball_are_kept_in_order_and_background_is_dropped(first_team):
    places = [0.05 + 0.07 * n for n in range(12)]
    things = [person(x, 0.5, NAVY if n % 2 else WHITE) for n, x in enumerate(places)]
    joints = [standing_at(x, 0.5) for x in places]
    joints[10] = standing_at(0.9, 0.2)
    result = described(things, (0.95, 0.3), joints, first_team)
    assert result.slot.tolist() == [11, 9, 8, 7, 6, 5, 4, 3, 2, 1]
    assert result.skeletons[:, 0, 9].tolist() == [
        1 if n % 2 == first_team else -1 for n in result.slot
    ]


def test_the_flag_goes_to_the_first_team_with_the_ball():
    assert first_in_possession(np.array([-1, -1, 1, 0, 0, 0])) == 1
