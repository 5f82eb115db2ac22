import numpy as np
import pytest
from footage import encode, plain, sampled, texture
from hypothesis import given
from hypothesis import strategies as st

from courtside.cache.timeline import sample_frames
from courtside.video.scan import Clock


def first_bright_time(video):
    bright = [picture.mean() > 128 for picture in video.pictures()]
    return video.time[bright.index(True)]


def flash(times, at=2.0):
    return (plain(255 if at <= time < at + 0.15 else 20) for time in times)


@pytest.mark.parametrize("fps", [24000 / 1001, 25, 30000 / 1001, 60, 5])
def test_a_flash_is_within_one_sample_of_its_time(tmp_path, fps):
    video = sampled(encode(tmp_path / "a.mp4", flash(np.arange(round(3 * fps)) / fps), fps))
    assert first_bright_time(video) == pytest.approx(2.0, abs=0.101)
    assert video.header.duration == pytest.approx(3.0, abs=1 / fps)
    assert video.header.status == "ok"


def test_ntsc_does_not_drift_over_ten_minutes(tmp_path):
    fps = 30000 / 1001
    video = sampled(encode(tmp_path / "a.mp4", flash(np.arange(18_030) / fps, at=600), fps))
    assert first_bright_time(video) == pytest.approx(600, abs=0.101)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_times_start_at_zero_and_follow_a_varying_rate(tmp_path, name):
    times = np.concatenate([np.arange(60) / 60, 1 + np.arange(30) / 15])
    video = sampled(encode(tmp_path / name, flash(times), 30, times=times + 7.5))
    assert video.time[0] == 0
    assert first_bright_time(video) == pytest.approx(2.0, abs=0.101)
    assert video.header.duration == pytest.approx(3.0, abs=0.07)
    assert video.header.status == "ok"


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.MOV", "libx264", {}),
        ("a.avi", "mpeg4", {"bf": "2"}),
        ("b.avi", "libx264", {"bf": "3", "preset": "fast"}),
        ("a.webm", "libvpx", {}),
        ("a.ogv", "libvpx", {}),
        ("a.mts", "libx264", {}),
        ("a.mpg", "mpeg2video", {}),
        ("a.flv", "libx264", {}),
        ("a.h264", "libx264", {}),
    ],
)
def test_every_container_gives_the_same_times(tmp_path, name, codec, options):
    path = encode(tmp_path / name, flash(np.arange(75) / 25), codec=codec, options=options)
    video = sampled(path)
    assert first_bright_time(video) == pytest.approx(2.0)
    assert (len(video.time), video.header.status) == (30, "ok")


def test_joined_recordings_play_one_after_the_other(tmp_path):
    first = encode(tmp_path / "1.ts", [plain(20)] * 50)
    second = encode(tmp_path / "2.ts", [plain(255)] * 25)
    (tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    video = sampled(tmp_path / "both.ts")
    assert first_bright_time(video) == pytest.approx(2.0)
    assert video.header.duration == pytest.approx(3.0)


def test_a_header_that_overstates_the_length_is_not_believed(tmp_path, test_data):
    (tmp_path / "a.mp4").symlink_to(test_data / "plays/videos/play_01.mp4")
    header = sampled(tmp_path / "a.mp4").header
    assert (round(header.duration, 1), header.status) == (7.7, "ok")


def test_a_cut_starts_a_shot_but_a_flash_and_a_fast_pan_do_not(tmp_path):
    wide, other = texture(0, 1200, 72, grain=24), texture(1, grain=24)
    pictures = [wide[:, 6 * n : 6 * n + 128] for n in range(50)] + [other] * 50
    pictures[75] = np.full_like(other, 255)
    video = sampled(encode(tmp_path / "a.mp4", pictures))
    assert video.index.shot.tolist() == [0] * 20 + [1] * 20


@given(st.lists(st.floats(0.01, 0.7), min_size=1, max_size=50), st.floats(1, 60))
def test_each_sample_is_the_frame_on_screen(lengths, fps):
    edges = np.concatenate([[0], np.cumsum(lengths)])
    time, chosen = sample_frames(edges[:-1], edges[-1], fps)
    assert np.allclose(np.diff(time), 1 / fps)
    assert edges[-1] - 1.01 / fps <= time[-1] < edges[-1]
    assert (edges[chosen] <= time + 0.01).all()
    assert (time < edges[chosen + 1]).all()


@given(st.lists(st.none() | st.floats(-1e4, 1e4), min_size=1, max_size=30))
def test_any_time_stamps_give_rising_times_from_zero(stamps):
    clock = Clock(0.04)
    for stamp in stamps:
        clock.add(stamp)
    times = clock.times()
    assert times[0] == 0
    assert (np.diff(times) > 0).all()
    assert times[-1] <= 61 * len(stamps)
