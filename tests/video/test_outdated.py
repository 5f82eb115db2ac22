"""Each header holds what courtside 0.1 stored for that video."""

import numpy as np
import pytest
from footage import encode, joined, plain, with_beeps, with_second_streams_as_default

from courtside.cache.store import Header
from courtside.video.outdated import index_is_outdated

GREY = [plain(9)] * 25


def held(path):
    return encode(path, GREY, times=np.arange(25) / 25 + 70 * (np.arange(25) > 2))


def turned(path, degrees=180, mirrored=False):
    return encode(path, GREY, prepare=lambda s: s.set_display_rotation(degrees, hflip=mirrored))


def resized(path):
    wide = encode(path.with_name("2.ts"), [plain(9, 96)] * 20, times=np.arange(5, 25) / 25)
    return joined(path, encode(path.with_name("1.ts"), GREY[:5]), wide)


def rejoined(path):
    late = encode(path.with_name("2.ts"), GREY[5:], times=500 + np.arange(20) / 25)
    return joined(path, encode(path.with_name("1.ts"), GREY[:5]), late)


def wrapped(path):
    return encode(path, GREY, times=2**33 / 90000 - 0.5 + np.arange(25) / 25)


def outdated(path, **stored):
    size = {"fingerprint": "", "width": 64, "height": 48, "duration": 1.0, "fps": 10}
    return index_is_outdated(path, Header(**size | stored))


@pytest.mark.parametrize(
    ("name", "write", "stored"),
    [
        ("late.mp4", lambda path: with_beeps(path, [1], 2, times=range(10, 20)), {}),
        ("held.mkv", held, {}),
        ("excerpt.mp4", held, {"duration": 0.5, "settings": {"end": 0.5}}),
        ("past.mp4", held, {"start": 5, "status": "broken", "problem": "before `start`"}),
        ("mirrored.mp4", lambda path: turned(path, mirrored=True), {}),
        ("resized.ts", resized, {}),
        ("second.mkv", with_second_streams_as_default, {}),
        ("wrapped.ts", wrapped, {"status": "partial", "problem": "cut off: 1.0 s of 1.5 s"}),
    ],
)
def test_the_index_of_a_misread_video_is_outdated(tmp_path, name, write, stored):
    assert outdated(write(tmp_path / name), **stored)


@pytest.mark.parametrize(
    ("name", "write", "stored"),
    [
        ("primed.ts", lambda path: with_beeps(path, [0.5], 1), {}),
        ("long-sound.mkv", lambda path: with_beeps(path, [1], 3, times=range(10)), {}),
        ("turned.mp4", turned, {"duration": 0.5, "settings": {"end": 0.5}}),
        ("joined.ts", rejoined, {}),
        (
            "slow.avi",
            lambda path: encode(path, GREY[:5], 5, codec="mpeg4", options={"bf": "2"}),
            {},
        ),
        ("raw.h264", lambda path: encode(path, GREY), {}),
        ("past.mp4", turned, {"start": 5, "status": "broken", "problem": "before `start`"}),
        ("empty.mp4", lambda path: path.touch() or path, {"status": "broken"}),
    ],
)
def test_the_index_of_any_other_video_stands(tmp_path, name, write, stored):
    assert not outdated(write(tmp_path / name), **stored)
