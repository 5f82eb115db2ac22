"""The channel that shows the ball's networks what has moved, and the labels that teach it."""

import json
import re

import cv2
import numpy as np
import pytest
import torch
from footage import encode, texture

from courtside.cache.records import Frames
from courtside.corpus.ball_labels import read_ball_labels
from courtside.errors import CourtsideError
from courtside.perception.detector.ball_finder import BallFinder
from courtside.perception.detector.ball_networks import (
    FIRST_LAYERS,
    BallJudge,
    BallSpotter,
    load_ball_network,
)
from courtside.perception.detector.change import STILL, moments, with_change
from courtside.perception.detector.moving_part import MARGIN, SIDES, moving_part, piece_with
from courtside.perception.detector.training.video_stills import video_stills
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.geometry import centres
from courtside.settings.section import Compute
from courtside.stages.decode import decode
from courtside.video.reader import SampledVideo
from courtside.weights.catalog import SHIPPED_COURT_HEAD

BALL = np.array([[100, 120], [160, 90], [220, 70]])


def panning(seed, pixels=6):
    """A ball flies while the camera pans, under a graphic that stays."""
    wall, pictures = texture(seed, 480, 240), []
    for number, place in enumerate(BALL):
        picture = wall[:, pixels * number :][:, :400].copy()
        picture[200:, :160] = wall[:40, :160]
        pictures.append(cv2.circle(picture, place.tolist(), 7, (255, 255, 255), cv2.FILLED))
    return pictures


def changes(pictures, shots=(0, 0, 0), times=(0, 0.1, 0.2)):
    index = Frames(np.arange(3), np.array(times), np.array(shots))
    return [moment.change() for moment in moments(pictures, 0, index, 10)]


@pytest.mark.parametrize("seed", range(5))
def test_the_ball_has_changed_and_neither_the_wall_nor_a_graphic(seed):
    change = changes(panning(seed))[1].astype(int) - STILL
    before, now, after = (change[y // 2, x // 2] for x, y in BALL)
    assert now > 120
    assert max(before, after, np.median(change), change[103:, :77].max()) < 45


def test_no_picture_is_compared_across_a_cut_or_with_one_that_is_far_off_or_itself():
    assert [c is None for c in changes(panning(0), shots=(0, 1, 1))] == [True, False, False]
    assert all(change is None for change in changes(panning(0), times=(0, 0, 0.7)))


@pytest.mark.parametrize("seed", range(30))
def test_the_moving_part_holds_all_that_moves_with_its_surroundings_and_little_more(seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(20, 480, 2)
    change, spots = np.full(size, STILL, np.uint8), rng.integers(size - 4, size=(2, 2))
    for y, x in spots:
        change[y : y + 4, x : x + 4] = 255
    part = moving_part(with_change(np.zeros((*2 * size, 3), np.uint8), change))
    lows, highs = 2 * spots.min(0) - MARGIN, 2 * spots.max(0) + 8 + MARGIN
    for span, low, high, whole in zip(part, lows, highs, 2 * size, strict=True):
        assert 0 <= span.start <= max(low, 0) and min(high, whole) <= span.stop <= whole
        assert span.start % 16 == 0 and span.stop - span.start < high - low + 32
    for span, piece, whole in zip(part, piece_with([part], *2 * size), 2 * size, strict=True):
        assert 0 <= piece.start <= span.start and span.stop <= piece.stop < whole + 16
        assert piece.start % 16 == 0 and piece.stop - piece.start in (*SIDES, whole + -whole % 16)


def test_a_still_is_searched_whole_and_a_noisy_empty_court_not_at_all():
    wall, rng = texture(0, 400, 240), np.random.default_rng(0)
    noisy = [np.uint8((wall + rng.normal(0, 6, wall.shape)).clip(0, 255)) for _ in range(3)]
    assert moving_part(with_change(wall, None)) == (slice(0, 240), slice(0, 400))
    assert moving_part(with_change(noisy[1], changes(noisy)[1])) is None


def test_what_moves_outside_a_window_is_not_searched():
    change = np.full((270, 480), STILL, np.uint8)
    change[20:24, 20:24] = change[200:204, 400:404] = 255
    picture = with_change(np.zeros((540, 960, 3), np.uint8), change)
    rows, columns = moving_part(picture, np.array([0.7, 0.6, 1, 1]))
    assert 300 < rows.start <= 400 - MARGIN and 700 < columns.start <= 800 - MARGIN
    assert moving_part(picture, np.array([0.3, 0.3, 0.6, 0.6])) is None


def test_a_flying_ball_is_found_alike_alone_and_in_a_batch_whose_pictures_move_elsewhere():
    wall, places = np.full((360, 640, 3), 190, np.uint8), [(90, 70), (530, 290), (330, 150)]
    pictures = []
    for x, y in places:
        flight = [
            cv2.circle(wall.copy(), (x + step, y), 8, (190, 90, 40), cv2.FILLED, cv2.LINE_AA)
            for step in (-25, 0, 25)
        ]
        pictures.append(with_change(flight[1], changes(flight)[1]))
    at_rest = with_change(flight[1], changes([flight[1]] * 3)[1])
    finder = BallFinder(CourtWeights.read(SHIPPED_COURT_HEAD), Compute(precision="fp32"))
    *together, none = finder([*pictures, at_rest])
    assert len(none.scores) == 0
    for picture, place, found in zip(pictures, places, together, strict=True):
        [alone] = finder([picture])
        assert centres(alone.boxes_xyxy[0]) == pytest.approx(place, abs=2)
        assert found.boxes_xyxy[0] == pytest.approx(alone.boxes_xyxy[0], abs=0.5)
        assert found.scores[0] == pytest.approx(alone.scores[0], abs=0.05)


@pytest.mark.parametrize(("name", "network"), [("spotter", BallSpotter), ("judge", BallJudge)])
def test_weights_that_read_only_colours_still_load_and_ignore_the_change(name, network):
    weights = CourtWeights.read(SHIPPED_COURT_HEAD)
    tensors = {key: value for key, value in weights.tensors.items() if ".context." not in key}
    tensors[FIRST_LAYERS[name]] = tensors[FIRST_LAYERS[name]][:, :3]
    loaded = load_ball_network(CourtWeights(weights.path, tensors, {}), name, network()).eval()
    pictures = torch.from_numpy(np.dstack([texture(0, 48, 48), np.zeros((48, 48), "u1")]))
    pictures = pictures.repeat(2, 1, 1, 1)
    pictures[1, ..., 3] = 200
    first, second = loaded(pictures)[0] if name == "spotter" else loaded(pictures)
    torch.testing.assert_close(first, second)
    if name == "spotter":
        plain = loaded.body(((pictures - 114.0) / 58).permute(0, 3, 1, 2))
        torch.testing.assert_close(first, loaded.heat(plain)[0, 0])


def test_a_labelled_frame_has_its_ball_where_the_picture_changed(tmp_path):
    video, labels = encode(tmp_path / "a.mp4", panning(0), 10), tmp_path / "balls.json"
    labels.write_text(json.dumps({"a.mp4": [[0.1, 0.4, 0.375, 0.035]]}))
    decode(video, tmp_path / "frames.h5")
    source, balls = SampledVideo(video, tmp_path / "frames.h5"), read_ball_labels(labels, tmp_path)
    [still] = video_stills(source, balls[video])
    x, y = centres(still.boxes_xyxy[0]).astype(int)
    assert still.pixels[y, x].min() > 230
    assert still.change[y, x] > STILL + 120
    with pytest.raises(CourtsideError, match=r"a\.mp4: .* at 0\.14 s, and no sample"):
        list(video_stills(source, np.array([[0.14, 0.4, 0.375, 0.035]])))


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"a.mp4": [[0.1, 160, 90, 14]]}, "at a.mp4.0.1: Input should be less than or equal to 1"),
        ({"b.mp4": [[0.1, 0.4, 0.4, 0.1]]}, "b.mp4 is not in"),
        ([], "at the top"),
    ],
)
def test_bad_labels_name_their_file_and_the_cause(tmp_path, labels, cause):
    (path := tmp_path / "balls.json").write_text(json.dumps(labels))
    with pytest.raises(CourtsideError, match=rf"balls\.json.*{re.escape(cause)}"):
        read_ball_labels(path, tmp_path)
