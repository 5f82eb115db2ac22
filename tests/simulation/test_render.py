import cv2
import numpy as np
import pytest

from courtside.cache.labels import JOINTS, NONE, Kind
from courtside.simulation.plays import SteadyCamera, simulate_play
from courtside.simulation.render import render

SIZE = np.array([960, 540])
TORSO = [JOINTS.index(f"{s}_{j}") for s in ("left", "right") for j in ("shoulder", "hip")]


def patch(picture, position, side):
    return cv2.getRectSubPix(picture, (side, side), (position * SIZE - 0.5).tolist())


def orange(pixels):
    red, green, blue = np.moveaxis(pixels.astype(float), -1, 0)
    return (red > 1.7 * green) & (green > 1.25 * blue) & (red > 80)


def unobstructed(play, frame):
    """The players in view whose boxes touch no other, nor the ball."""
    low, high = play.boxes_xyxy[frame, :, :2], play.boxes_xyxy[frame, :, 2:]
    alone = ((low[:, None] < high) & (high[:, None] > low)).all(-1).sum(1) == 1
    alone &= ~((low - 0.02 < play.ball[frame]) & (play.ball[frame] < high + 0.02)).all(-1)
    return np.flatnonzero(alone & play.in_view[frame] & (play.role == Kind.PLAYER))


@pytest.mark.parametrize(("width", "height"), [(320, 180), (353, 201), (16, 16)])
def test_there_is_one_picture_of_the_size_asked_for_at_each_time(width, height):
    play = simulate_play(0, fps=2)
    pictures = np.array(list(render(play, width, height)))
    assert pictures.shape == (len(play.time), height, width, 3)
    assert pictures.dtype == np.uint8


def test_a_frame_is_the_same_whether_drawn_alone_or_after_others():
    *_, last = render(simulate_play(1), frames=[0, 10, 30])
    (alone,) = render(simulate_play(1), frames=[30])
    np.testing.assert_array_equal(alone, last)


@pytest.mark.parametrize("seed", range(4))
def test_torsos_wear_their_teams_kit(seed):
    play, frames, shares = simulate_play(seed), range(0, 80, 10), []
    for frame, picture in zip(frames, render(play, frames=frames), strict=True):
        for player in unobstructed(play, frame):
            torso = patch(picture, play.joints[frame, player, TORSO].mean(0), 15).reshape(-1, 1, 3)
            near_kit = np.linalg.norm(torso - 0.9 * play.kits, axis=-1) < 40
            assert near_kit.sum(0).argmax() == play.team[player]
            shares.append(near_kit[:, play.team[player]].mean())
    # Seen from the side, an arm covers most of a torso.
    assert len(shares) >= 5 and np.median(shares) > 0.3


@pytest.mark.parametrize("seed", range(3))
def test_the_ball_and_the_rim_are_drawn_where_the_truth_says(seed):
    play = next(p for k in range(50) if "jump_shot" in (p := simulate_play([seed, k])).actions)
    frame = play.world.ball[:, 2].argmax()
    assert play.holder[frame] == NONE
    (picture,) = render(play, frames=[frame])

    rows, columns = orange(patch(picture, play.ball[frame], 31)).nonzero()
    np.testing.assert_allclose([rows.mean(), columns.mean()], 15, atol=1.5)
    assert np.ptp(columns) + 1 == pytest.approx(play.ball_diameter[frame] * 960, abs=3)

    rows, columns = orange(patch(picture, play.rim[frame], 35)).nonzero()
    np.testing.assert_allclose([rows.mean(), columns.mean()], 17, atol=4)
    assert np.ptp(columns) > 26


def test_optical_flow_finds_the_cameras_true_motion_but_not_on_the_scoreboard():
    play = simulate_play(5, camera=SteadyCamera(pan=0.1, zoom=1.05), standing=True)
    first, second = (cv2.cvtColor(p, cv2.COLOR_RGB2GRAY) for p in render(play, frames=[50, 51]))
    flow = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(first, second, None)
    pixels = np.dstack(np.meshgrid(np.arange(960), np.arange(540))) + 0.5
    truth = play.camera.follow(pixels / SIZE, 50, 51) * SIZE - pixels
    assert np.abs(truth[..., 0]).mean() > 4
    assert np.quantile(np.linalg.norm(flow - truth, axis=-1), 0.9) < 0.5
    scoreboard = np.s_[20:45, 330:620]
    assert first[scoreboard].std() > 20
    np.testing.assert_array_equal(first[scoreboard], second[scoreboard])


def test_a_camera_that_turns_its_back_on_the_court_is_refused():
    with pytest.raises(ValueError, match="slower pan"):
        next(render(simulate_play(0, camera=SteadyCamera(pan=2))))


def test_a_picture_too_small_to_draw_is_refused():
    with pytest.raises(ValueError, match="0 x 540"):
        next(render(simulate_play(0), width=0))
