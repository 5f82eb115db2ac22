import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from courtside.perception.motion.camera import compensate, mean_motion, robust_motion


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
