"""A video between black bars gives the pictures of the same video without them."""

from fractions import Fraction

import numpy as np
import pytest
from footage import encode, plain, previewed, sampled, tagged, texture

from courtside.cache.store import Cache
from courtside.settings.perception import DecodeSettings
from courtside.stages.decode import decode
from courtside.video.picture import HLG

SCENE = [texture(seed, 128, 96, grain=16) // 2 + 60 for seed in range(3)]


def between(pictures, across, down):
    return [np.pad(picture, ((down, down), (across, across), (0, 0))) for picture in pictures]


def assert_alike(video, clean, levels=3):
    assert video.size() == clean.size()
    for picture, other in zip(video.pictures(), clean.pictures(), strict=True):
        assert np.abs(picture.astype(int) - other).mean() < levels


@pytest.mark.parametrize("seed", range(8))
def test_bars_of_any_width_go_whichever_way_the_video_is_turned(tmp_path, seed):
    rng = np.random.default_rng(seed)
    across, down = (2 * rng.integers(8, 60, 2) * [[1, 0], [0, 1], [1, 1]][seed % 3]).tolist()

    def turn(stream):
        stream.set_display_rotation(90 * (seed // 2), hflip=seed % 2 == 1)

    video = sampled(encode(tmp_path / "a.mp4", between(SCENE, across, down), 10, prepare=turn))
    assert video.header.bars == ((down, across) if seed // 2 % 2 else (across, down))
    assert_alike(video, sampled(encode(tmp_path / "clean.mp4", SCENE, 10, prepare=turn)))


@pytest.mark.parametrize(
    "form",
    [
        {"prepare": tagged(sample_aspect_ratio=Fraction(3, 2))},
        {"prepare": tagged(color_trc=HLG, colorspace=9), "pix_fmt": "yuv420p10le"},
        {"pix_fmt": "yuvj420p"},
        {"options": {"flags": "+ildct+ilme"}},
    ],
    ids=["wide pixels", "HDR", "full range", "interlaced"],
)
def test_bars_go_from_other_forms_of_video(tmp_path, form):
    video = sampled(encode(tmp_path / "a.mp4", between(SCENE, 64, 32), 10, **form))
    assert_alike(video, sampled(encode(tmp_path / "clean.mp4", SCENE, 10, **form)))


def lit(rows, columns):
    picture = plain(0, 200, 120)
    picture[rows, columns] = 200
    return picture


@pytest.mark.parametrize(
    "pictures",
    [
        [plain(0)] * 3,
        [lit(np.s_[40:], np.s_[:])] * 3,
        [lit(np.s_[20:40], np.s_[30:50]), *[lit(np.s_[80:100], np.s_[150:170])] * 10],
        [lit(np.s_[30:90], np.s_[:]) + lit(np.s_[112:], np.s_[60:140])] * 3,
        [*[lit(np.s_[:], np.s_[60:140])] * 30, *[plain(90, 200, 120)] * 10],
        between(SCENE, 4, 4),
    ],
    ids=["all black", "night sky", "lights", "a score in a bar", "one clip of two", "a thin edge"],
)
def test_nothing_else_is_cropped(tmp_path, pictures):
    video = sampled(encode(tmp_path / "a.mp4", pictures))
    assert video.size() == pictures[0].shape[1::-1]


def test_the_reports_copy_is_the_picture_that_positions_are_of(tmp_path):
    copy = previewed(encode(tmp_path / "a.mp4", between(SCENE, 64, 0), 10), tmp_path / "copy.mp4")
    assert sampled(copy).header.bars == (0, 0)
    assert_alike(sampled(copy), sampled(tmp_path / "a.mp4"), levels=5)


def test_bars_can_be_kept(tmp_path):
    video = encode(tmp_path / "a.mp4", between(SCENE, 64, 0))
    decode(video, tmp_path / "frames.h5", settings=DecodeSettings(crop_bars=False))
    header = Cache(tmp_path / "frames.h5").header
    assert (header.width, header.bars) == (256, (0, 0))
