"""Between key samples: people on known paths."""

import numpy as np
import pytest

from courtside.cache.labels import Kind, MapClass
from courtside.cache.records import Detections
from courtside.perception.detector.class_map import as_bytes, paint_class_map
from courtside.perception.detector.interpolation import Interpolation
from courtside.perception.geometry import centres
from courtside.perception.tracking.kits import Teams

WHITE, RED = [90, 0, 0], [40, 60, 40]


def seen(places, kind=Kind.PLAYER, scores=0.9, kits=WHITE):
    places, count = np.reshape(places, (-1, 2)), len(places)
    half = [0.02, 0.1] if kind is Kind.PLAYER else [0.007, 0.012]
    boxes = np.hstack([places - half, places + half])
    return Detections(
        boxes, np.full(count, kind), np.ones(count) * scores, np.ones((count, 3)) * kits
    )


@pytest.mark.parametrize("seed", range(20))
def test_players_keep_their_paths_while_the_camera_pans(seed):
    rng = np.random.default_rng(seed)
    start = np.mgrid[0.2:0.8:5j, 0.35:0.7:2j].reshape(2, -1).T + rng.normal(0, 0.01, (10, 2))
    move = rng.uniform(-0.02, 0.02, (10, 2)) + np.array([rng.uniform(-0.05, 0.05), 0])
    order = rng.permutation(10)
    between = Interpolation(seen(start), seen((start + move)[order]), 16 / 9)
    np.testing.assert_allclose(centres(between.boxes(1 / 3).boxes_xyxy), start + move / 3)
    np.testing.assert_allclose(
        centres(between.boxes(0.75).boxes_xyxy), (start + 0.75 * move)[order]
    )


def test_opponents_who_cross_are_told_apart_by_their_kits():
    places, kits = np.array([[0.49, 0.5], [0.51, 0.5]]), [WHITE, RED]
    between = Interpolation(seen(places, kits=kits), seen(places[::-1], kits=kits), 16 / 9)
    assert centres(between.boxes(0.25).boxes_xyxy)[:, 0] == pytest.approx([0.495, 0.505])


def test_someone_in_one_key_alone_stays_near_it_and_moves_with_the_others():
    between = Interpolation(seen([[0.2, 0.5], [0.8, 0.5]]), seen([[0.23, 0.5]]), 16 / 9)
    assert centres(between.boxes(1 / 3).boxes_xyxy)[:, 0] == pytest.approx([0.21, 0.81])
    assert centres(between.boxes(2 / 3).boxes_xyxy)[:, 0] == pytest.approx([0.22])
    assert not len(Interpolation(seen([]), seen([[0.2, 0.5]]), 1).boxes(0.2).kinds)


def test_the_map_moves_with_the_players():
    start, move = np.array([[0.3, 0.5], [0.7, 0.4]]), np.array([[0.06, 0], [-0.03, 0.06]])
    first, truth, last = (seen(start + s * move, kits=[WHITE, RED]) for s in (0, 0.4, 1))
    teams = Teams(np.array([WHITE, RED]))
    before, now, after = (paint_class_map(d, teams, 72, 128) for d in (first, truth, last))
    moved = Interpolation(first, last, 16 / 9).class_map((as_bytes(before), as_bytes(after)), 0.4)
    players = np.s_[..., [MapClass.TEAM_0, MapClass.TEAM_1]]
    assert np.abs(moved - now)[players].sum() < 0.15 * np.abs(before - now)[players].sum()
