import av
import numpy as np
import pytest
from footage import encode, heard, plain, with_beeps

from courtside.stages.preview import preview
from courtside.video.sound import RATE, read_sound


def copy_of(video, **settings):
    preview(video, copy := video.with_name("copy.mp4"), video.with_name("poster.jpg"), **settings)
    return copy


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("phone.mp4", {}),
        ("late.mp4", {"delay": 0.7}),
        ("camcorder.mov", {"codec": "pcm_s16le", "rate": 32000, "layout": "stereo"}),
        ("screen.mkv", {"codec": "libopus", "rate": 48000}),
        ("broadcast.ts", {"codec": "ac3", "rate": 48000, "layout": "5.1(side)"}),
        ("dropout.ts", {"lost": (1.5, 2.5)}),
    ],
)
def test_the_copy_is_heard_when_the_video_is(tmp_path, name, form):
    video = with_beeps(tmp_path / name, [1, 3], **form)
    beeps, seconds = heard(copy_of(video))
    assert beeps == pytest.approx([1, 3], abs=0.02)
    assert seconds == pytest.approx(4, abs=0.03)
    beeps, seconds = heard(copy_of(video, start=2.2, end=3.5))
    assert beeps == pytest.approx([0.8], abs=0.02)
    assert seconds == pytest.approx(1.3, abs=0.06)


def test_joined_recordings_stay_in_step_though_their_clock_and_channels_change(tmp_path):
    parts = [
        with_beeps(tmp_path / "part.ts", [1], codec="ac3", rate=48000, layout=layout).read_bytes()
        for layout in ("stereo", "5.1(side)")
    ]
    (video := tmp_path / "joined.ts").write_bytes(b"".join(parts))
    assert heard(copy_of(video))[0] == pytest.approx([1, 5], abs=0.05)


def test_any_stretch_has_its_exact_length_even_in_a_damaged_file(tmp_path):
    random = np.random.default_rng(0)
    whole = np.fromfile(with_beeps(tmp_path / "whole.ts", [1, 2, 3]), np.uint8)
    for start, seconds in random.uniform(0.01, 5, (20, 2)):
        damaged = whole[: random.integers(len(whole) // 2, len(whole))].copy()
        damaged[random.integers(len(whole) // 4, len(damaged), 30)] = 255
        damaged.tofile(video := tmp_path / "damaged.ts")
        pieces = list(read_sound(video, start, seconds))
        assert np.hstack(pieces).shape == (2, round(seconds * RATE))


def test_a_copy_has_no_track_if_there_is_no_sound_or_none_is_wanted(tmp_path):
    silent = encode(tmp_path / "silent.mp4", [plain(9)] * 10)
    for video, wanted in [(silent, True), (with_beeps(tmp_path / "loud.mp4", [1]), False)]:
        with av.open(copy_of(video, sound=wanted)) as copy:
            assert not copy.streams.audio
