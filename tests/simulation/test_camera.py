import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from courtside.simulation.plays import SteadyCamera, simulate_play


@settings(max_examples=12)
@given(st.integers(0, 2**32), st.floats(-0.2, 0.2), st.floats(0.9, 1.1))
def test_a_steady_camera_pans_and_zooms_at_the_rates_asked_for(seed, pan, zoom):
    play = simulate_play(seed, camera=SteadyCamera(pan, zoom))
    around_centre = np.array([[0.49, 0.5], [0.51, 0.5]])
    for frame in (0, len(play.time) - 2):
        left, right = play.camera.follow(around_centre, frame, frame + 1)[:, 0]
        assert ((left + right) / 2 - 0.5) * play.fps == pytest.approx(-pan, rel=0.01, abs=1e-5)
        assert ((right - left) / 0.02) ** play.fps == pytest.approx(zoom, rel=0.002)


def test_standing_players_move_in_the_picture_only_as_the_background_does():
    play = simulate_play(2, camera=SteadyCamera(pan=0.1, zoom=1.03), standing=True)
    assert np.abs(play.joints[40] - play.joints[0])[..., 0].min() > 0.1
    np.testing.assert_allclose(play.camera.follow(play.joints[0], 0, 40), play.joints[40])
    np.testing.assert_allclose(play.camera.follow(play.ball[0], 0, 40), play.ball[40])
    assert play.actions == ("hold",)


def test_a_fixed_camera_films_the_same_play_with_the_rim_still():
    fixed, following = simulate_play(4, camera=SteadyCamera()), simulate_play(4)
    assert fixed.events == following.events
    np.testing.assert_array_equal(fixed.world.ball, following.world.ball)
    assert np.ptp(fixed.rim, axis=0).max() < 1e-12
    assert np.ptp(following.rim[:, 0]) > 0.03


def test_the_camera_follows_the_ball_along_the_court():
    for seed in range(5):
        play = simulate_play(seed)
        # The rim stands still, so it moves against the camera.
        assert np.corrcoef(play.world.ball[:, 0], play.rim[:, 0])[0, 1] < -0.7


@pytest.mark.parametrize("rates", [{"zoom": 0}, {"zoom": np.nan}, {"pan": np.inf}])
def test_impossible_rates_are_refused(rates):
    with pytest.raises(ValueError, match="finite pan and a positive zoom"):
        SteadyCamera(**rates)
