from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest
from footage import encode
from PIL import Image, ImageOps
from scenes import WHITE, follow

from courtside.cache.labels import Kind
from courtside.cache.records import Graphic, Numbers
from courtside.cache.store import Cache, write_cache
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.corpus.number_crops import NumberCrop, read_number_crops
from courtside.errors import CourtsideError
from courtside.narration.shirts import shirt_votes
from courtside.perception.numbers.reader import (
    CLOSE_UP_SIDES,
    TORSO_SIDE,
    NumberReader,
    as_text,
    torso_bounds,
    torso_crop,
)
from courtside.perception.numbers.training import train_number_reader
from courtside.settings.section import Compute
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.stages.decode import decode
from courtside.stages.numbers import numbers as read_numbers
from courtside.weights.catalog import SHIPPED_NUMBER_READER


def test_the_shipped_reader_is_mostly_right_when_it_is_sure_of_shirts_that_it_never_saw():
    reader, right = NumberReader(SHIPPED_NUMBER_READER, Compute()), []
    for seed in range(3):
        play = simulate_play(seed, fps=1)
        play = replace(play, looks=replace(play.looks, number_height=0.1))
        for frame, picture in enumerate(render(play)):
            for person in np.flatnonzero(play.in_view[frame] & (play.role == Kind.PLAYER)):
                code, probability = reader(torso_crop(picture, play.boxes_xyxy[frame, person]))
                right += [as_text(code) == str(play.looks.numbers[person])] * (probability > 0.7)
    assert len(right) > 15
    assert np.mean(right) > 0.75


@pytest.mark.parametrize("seed", range(20))
def test_no_shirt_is_read_from_outside_the_torsos_bounds(seed):
    rng = np.random.default_rng(seed)
    picture = rng.integers(256, size=(*rng.integers(200, 500, 2), 3), dtype=np.uint8)
    size = np.array(picture.shape[1::-1])
    boxes = np.sort(rng.uniform(-0.2, 1.2, (2, 2, 2)).clip(0, 1), 1).reshape(2, 4)
    corners = torso_bounds(boxes, size[0] / size[1]).reshape(2, 2) * size + [[-3], [4]]
    (left, top), (right, bottom) = corners.astype(int).clip(0)
    part = np.zeros_like(picture)
    part[top:bottom, left:right] = picture[top:bottom, left:right]
    for box, share in product(boxes, (*CLOSE_UP_SIDES, TORSO_SIDE)):
        assert (torso_crop(part, box, share) == torso_crop(picture, box, share)).all()


def close_up(number):
    """A player from the waist up, behind a graphic that says 58."""
    picture = np.full((720, 1280, 3), 70, np.uint8)
    cv2.ellipse(picture, (640, 190), (75, 100), 0, 0, 360, (150, 100, 70), cv2.FILLED)
    cv2.rectangle(picture, (440, 300), (840, 720), (235, 235, 235), cv2.FILLED)
    cv2.putText(picture, number, (565, 510), 2, 3.6, (150, 20, 30), 14, cv2.LINE_AA)
    cv2.rectangle(picture, (400, 550), (900, 650), (20, 20, 60), cv2.FILLED)
    cv2.putText(picture, "58", (580, 630), 2, 2.8, (255, 255, 255), 10, cv2.LINE_AA)
    return picture


def read_close_ups(folder, shirts):
    """One sample for each."""
    decode(video := encode(folder / "a.mp4", map(close_up, shirts), 10), folder / "frames.h5")
    people = follow([[((0.33, 0.12, 0.67, 0.97), Kind.PLAYER, 0.5, WHITE)]] * 20)[: len(shirts)]
    graphic = Graphic(np.tile([0.32, 0.77, 0.7, 0.9], (len(shirts), 1)))
    index = Cache(folder / "frames.h5")
    for name, record in {"entities": people, "scoreboard": graphic}.items():
        with write_cache(folder / f"{name}.h5", index.header, index.time) as cache:
            cache.extend(record)
    caches = [folder / f"{name}.h5" for name in ("frames", "entities", "scoreboard", "numbers")]
    read_numbers(video, *caches)
    return Cache(caches[-1]).read(Numbers)


@pytest.mark.parametrize("shirt", ["24", ""])
def test_a_close_ups_shirt_is_read_and_the_score_before_it_is_not(tmp_path, shirt):
    read = read_close_ups(tmp_path, [shirt])
    assert (as_text(read.number[0, 0]) if read.number_score[0, 0] > 0.6 else "") == shirt


def test_between_keys_a_shirt_is_read_only_next_to_one_in_which_its_number_showed(tmp_path):
    read = read_close_ups(tmp_path, [""] * 10 + ["24"] * 3)
    assert np.flatnonzero(read.number[:, 0] >= 0).tolist() == [0, 4, 8, 9, 10, 11, 12]
    assert np.flatnonzero(read.number_score[:, 0] > 0.6).tolist() == [10, 11, 12]


def drawn(number):
    return np.array(ImageOps.expand(Image.new("RGB", (12 * len(number), 24), "red"), 3, "white"))


def votes(first, second, *, wears_kit=True):
    """For the player in the first of two tracks, which read so in turn."""
    codes = np.column_stack([first, second])
    tracks, numbers = np.tile([0, 1], (len(first), 1)), Numbers(codes, (codes >= 0) * 1.0)
    return shirt_votes(tracks, numbers, np.broadcast_to(wears_kit, codes.shape), 1 - tracks, 0)[0]


def test_readings_vote_and_00_is_not_0():
    counted = votes([100, 100, 0, -1], [-1] * 4)
    assert (counted["00"], counted["0"]) == (pytest.approx(2, abs=0.1), pytest.approx(1, abs=0.1))


def test_one_plain_view_outvotes_many_glimpses():
    codes, everywhere = np.array([[35]] + [[36]] * 5), np.ones((6, 1), bool)
    numbers = Numbers(codes, np.where(codes == 35, 0.95, 0.4))
    [counted] = shirt_votes(0 * codes, numbers, everywhere, everywhere, 0)
    assert counted["35"] > 2 * counted["36"] > 0


def test_two_teammates_never_share_a_number():
    assert votes([23, 7, -1, -1], [23] * 4).keys() == {"7"}


@pytest.mark.parametrize(
    ("shares", "since", "named"),
    [
        ((0.8, 0.2), 0, [set(), {"7"}]),
        ((0.5, 0.5), 0, [set()]),
        ((0.05, 0.95), 0, [{"7"}]),
        ((1, 0), 3, [set()]),
    ],
    ids=["sure", "it may be the teammate", "it is", "read before the player came"],
)
def test_a_teammates_number_is_one_that_the_player_cannot_have(shares, since, named):
    tracks, codes = np.tile([0, 1], (6, 1)), np.full((6, 2), -1)
    is_player, numbers = np.tile(shares, (6, 1)), Numbers(codes, np.ones((6, 2)))
    is_player[:since], codes[:3, 1] = 0, 7
    counted = shirt_votes(tracks, numbers, codes >= 0, is_player, 4)
    assert list(map(set, counted)) == named


def test_an_opponent_whom_the_track_took_over_has_no_vote():
    assert votes(
        [5, 9, 9, 9], [-1] * 4, wears_kit=np.array([[True], [False], [False], [False]])
    ).keys() == {"5"}


def test_crops_take_the_number_of_their_folder(tmp_path):
    with pytest.raises(CourtsideError, match="no crops"):
        read_number_crops(tmp_path)
    for name in ("00/a.png", "0/b.JPG", "07/c.png", "07/._c.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.fromarray(drawn("7")).save(tmp_path / name)
    (tmp_path / "0/Thumbs.db").touch()
    assert [crop.number for crop in read_number_crops(tmp_path)] == ["0", "00", "7"]
    (tmp_path / "07").rename(tmp_path / "seven")
    with pytest.raises(CourtsideError, match="seven: `seven` is no shirt number"):
        read_number_crops(tmp_path)


def test_training_writes_weights_that_differ(tmp_path):
    Image.new("RGB", (160, 90), "tan").save(tmp_path / "floor.png")
    picture = LabelledPicture(tmp_path / "floor.png", "gym", 16 / 9, np.zeros((0, 4)), np.zeros(0))
    output, crops = tmp_path / "n.safetensors", [NumberCrop(drawn("23"), "23")]
    train_number_reader([picture], output, 2, "cpu", 0, further=True, crops=crops)
    assert output.stat().st_size == pytest.approx(SHIPPED_NUMBER_READER.stat().st_size, rel=0.01)
    assert output.read_bytes() != SHIPPED_NUMBER_READER.read_bytes()
