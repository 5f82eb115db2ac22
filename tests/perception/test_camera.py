import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from courtside.perception.motion.camera import compensate, mean_motion, robust_motion, sparse_motion


def test_equation_5_matches_a_literal_loop():
    rng = np.random.default_rng(0)
    flow, background = rng.normal(size=(6, 8, 2)), rng.random((6, 8)) < 0.6
    points = [(i, j) for i in range(6) for j in range(8) if background[i, j]]
    mean_u = sum(flow[i, j, 0] for i, j in points) / len(points)
    mean_v = sum(flow[i, j, 1] for i, j in points) / len(points)
    expected = [[(u - mean_u, v - mean_v) for u, v in row] for row in flow]
    np.testing.assert_allclose(compensate(flow, mean_motion(flow, background)), expected)


def test_a_picture_without_background_has_no_camera_motion():
    nothing = np.zeros((4, 4), bool)
    assert not robust_motion(np.ones((4, 4, 2)), nothing, nothing).any()


@given(st.floats(0.1, 0.6), st.floats(-0.2, 0.2), st.floats(-0.3, 0.3))
def test_the_robust_fit_finds_pan_and_zoom_past_a_scoreboard_where_the_mean_fails(pan, tilt, zoom):
    y, x = (np.mgrid[:72, :128] + 0.5) / np.array([72, 128])[:, None, None]
    flow = np.dstack([pan + zoom * (x - 0.5), tilt + zoom * (y - 0.5)])
    flow += np.random.default_rng(0).normal(0, 0.003, flow.shape)
    flow[57:] = 0
    everywhere = np.ones((72, 128), bool)
    truth = [[zoom, 0, pan - zoom / 2], [0, zoom, tilt - zoom / 2]]
    np.testing.assert_allclose(robust_motion(flow, everywhere, everywhere), truth, atol=0.005)
    assert mean_motion(flow, everywhere)[0, 2] < 0.85 * pan


@pytest.mark.parametrize("pixels", [0, 3, -30])
def test_a_few_points_find_the_pan_past_a_scoreboard_and_a_near_player(pixels):
    rng = np.random.default_rng(0)
    arena, player = (cv2.resize(rng.integers(0, 255, (30, 70), np.uint8), (600, 270)) for _ in "ab")
    first, second = arena[:, 60:540].copy(), arena[:, 60 - pixels : 540 - pixels].copy()
    first[50:, 200:300], second[50:, 210:310] = player[50:, :100], player[50:, :100]
    first[230:] = second[230:] = player[230:, :480]
    truth = [[0, 0, pixels / 480 / 0.1], [0, 0, 0]]
    np.testing.assert_allclose(sparse_motion(first, second, 0.1), truth, atol=0.004)


def test_a_blank_picture_has_no_camera_motion():
    assert not sparse_motion(*np.full((2, 270, 480), 90, np.uint8), 0.1).any()
