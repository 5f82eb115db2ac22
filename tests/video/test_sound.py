import numpy as np
import pytest
from footage import (
    beep_times,
    encode,
    heard,
    joined,
    plain,
    previewed,
    sampled,
    with_beeps,
    with_second_streams_as_default,
)

from courtside.video.sound import SAMPLE_RATE, has_sound, read_sound
from courtside.video.writer import made_by_courtside


def beeps_in(video, start, seconds):
    return beep_times(np.hstack(list(read_sound(video, start, seconds)))[0], SAMPLE_RATE)


def copy_of(video, **settings):
    return previewed(video, video.with_name("copy.mp4"), **settings)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("phone.mp4", {}),
        ("late.mp4", {"delay": 0.7}),
        ("late-picture.mkv", {"times": range(20, 40)}),
        ("camcorder.mov", {"codec": "pcm_s16le", "rate": 32000, "layout": "stereo"}),
        ("screen.mkv", {"codec": "libopus", "rate": 48000}),
        ("broadcast.ts", {"codec": "ac3", "rate": 48000, "layout": "5.1(side)"}),
        ("dropout.ts", {"lost": (1.5, 2.5)}),
    ],
)
def test_sound_is_heard_when_a_player_plays_it(tmp_path, name, form):
    video = with_beeps(tmp_path / name, [1, 3], **form)
    for start, seconds, beeps in [(0, 4, [1, 3]), (2.2, 1.3, [0.8])]:
        assert beeps_in(video, start, seconds) == pytest.approx(beeps, abs=0.02)


def test_a_copy_has_picture_and_sound_on_the_players_clock(tmp_path):
    video = with_beeps(tmp_path / "late.mp4", [1, 2.5], 3, times=range(20, 30))
    copy = copy_of(video, sound=True, start=0.5, end=2.8)
    beeps, seconds = heard(copy)
    assert beeps == pytest.approx([0.5, 2], abs=0.02)
    assert seconds == pytest.approx(2.3, abs=0.03)
    assert list(sampled(copy).pictures())[20].mean() == pytest.approx(50, abs=3)
    assert made_by_courtside(copy)


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_the_default_streams_are_used_wherever_they_stand(tmp_path, name):
    path = with_second_streams_as_default(tmp_path / name)
    assert next(sampled(path).pictures()).mean() == pytest.approx(99, abs=3)
    assert beeps_in(path, 0, 1) == pytest.approx([0.6], abs=0.03)


def test_joined_recordings_stay_in_step_though_their_clock_and_channels_change(tmp_path):
    parts = [
        with_beeps(tmp_path / f"{n}.ts", [1], 2, codec="ac3", rate=48000, layout=layout)
        for n, layout in enumerate(("stereo", "5.1(side)"))
    ]
    video = joined(tmp_path / "joined.ts", *parts)
    assert beeps_in(video, 0, 4) == pytest.approx([1, 3], abs=0.05)


def test_any_stretch_has_its_exact_length_even_in_a_damaged_file(tmp_path):
    random = np.random.default_rng(0)
    whole = np.fromfile(with_beeps(tmp_path / "whole.ts", [1, 2, 3]), np.uint8)
    for start, seconds in random.uniform(0.01, 5, (8, 2)):
        damaged = whole[: random.integers(len(whole) // 2, len(whole))].copy()
        damaged[random.integers(len(whole) // 4, len(damaged), 30)] = 255
        damaged.tofile(video := tmp_path / "damaged.ts")
        pieces = list(read_sound(video, start, seconds))
        assert np.hstack(pieces).shape == (2, round(seconds * SAMPLE_RATE))


def test_a_copy_has_sound_only_if_there_is_some_and_it_is_asked_for(tmp_path):
    assert not has_sound(copy_of(encode(tmp_path / "silent.mp4", [plain(9)] * 10), sound=True))
    assert not has_sound(copy_of(with_beeps(tmp_path / "loud.mp4", [0.5], 1)))
