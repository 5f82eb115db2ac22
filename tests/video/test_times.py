import av
import numpy as np
import pytest
from footage import encode, excerpt, joined, plain, sampled, with_beeps
from hypothesis import given, settings
from hypothesis import strategies as st

from courtside.cache.timeline import sample_frames
from courtside.video.clock import Clock
from courtside.video.length import stated_length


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


def test_an_ntsc_rate_does_not_drift_over_ten_minutes(tmp_path):
    video = sampled(encode(tmp_path / "a.mp4", [plain(9)] * 181, 300 / 1001))
    assert video.time[video.index.source_frame == 180][0] == pytest.approx(600.6)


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
        ("a.vob", "mpeg2video", {"bf": "2"}),
        ("a.flv", "libx264", {}),
        ("a.h264", "libx264", {}),
    ],
)
def test_every_container_gives_the_same_times(tmp_path, name, codec, options):
    path = encode(tmp_path / name, flash(np.arange(75) / 25), codec=codec, options=options)
    video = sampled(path)
    assert first_bright_time(video) == pytest.approx(2.0)
    assert (len(video.time), video.header.status) == (30, "ok")


@pytest.mark.parametrize(("first_start", "second_start"), [(0, 0), (0, 500), (500, 0)])
def test_joined_recordings_play_one_after_the_other(tmp_path, first_start, second_start):
    first = encode(tmp_path / "1.ts", [plain(20)] * 50, times=first_start + np.arange(50) / 25)
    second = encode(tmp_path / "2.ts", [plain(255)] * 25, times=second_start + np.arange(25) / 25)
    video = sampled(joined(tmp_path / "both.ts", first, second))
    assert first_bright_time(video) == pytest.approx(2.0)
    assert video.header.duration == pytest.approx(3.0)


def test_frames_that_an_editor_trimmed_away_do_not_count(tmp_path):
    times = np.arange(-25, 75) / 25
    video = sampled(encode(tmp_path / "a.mp4", flash(times), times=times))
    assert (video.header.duration, video.header.status) == (pytest.approx(3, abs=0.04), "ok")
    assert first_bright_time(video) == pytest.approx(2.0)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.flv"])
def test_a_picture_that_starts_after_the_sound_keeps_its_place(tmp_path, name):
    path = with_beeps(tmp_path / name, [1], 3, times=range(20, 30))
    video = sampled(path)
    assert (video.header.duration, video.header.status) == (pytest.approx(3, abs=0.03), "ok")
    assert video.time[video.index.source_frame == 5] == pytest.approx([2.5], abs=0.101)
    assert not video.index.source_frame[:20].any()
    assert excerpt(path, 2.55, 2.75).index.source_frame.tolist() == [5, 6]
    assert excerpt(path, 0.5, 0.7).index.source_frame.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mkv", {}), ("a.mkv", {"live": "1"}), ("a.ts", {})]
)
def test_a_frame_that_is_held_for_minutes_keeps_its_length(tmp_path, name, options):
    times = np.append(np.arange(5) / 25, 130 + np.arange(25) / 25)
    path = encode(tmp_path / name, [plain(9)] * 30, times=times, container_options=options)
    video = sampled(path)
    assert (video.header.duration, video.header.status) == (pytest.approx(131), "ok")
    assert stated_length(path).seconds == pytest.approx(131, abs=0.05)
    assert excerpt(path, 129.9, 130.1).index.source_frame.tolist() == [4, 5]
    assert excerpt(path, 130.8).index.source_frame.tolist() == [25, 27]


def test_a_broadcast_holds_its_picture_while_its_sound_goes_on(tmp_path):
    path = with_beeps(tmp_path / "a.ts", [1], 63, "mp2", 16000, times=[0, 1, 2, 620, 621, 622])
    assert sampled(path).header.duration == pytest.approx(62.3)


def test_a_last_frame_that_is_held_keeps_its_length(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as file:
        stream = file.add_stream("mjpeg", 25, width=64, height=48, pix_fmt="yuvj420p")
        for length in (1, 1, 1, 497):
            [packet] = stream.encode(av.VideoFrame.from_ndarray(plain(9)))
            packet.duration = length
            file.mux(packet)
    assert sampled(tmp_path / "a.mp4").header.duration == pytest.approx(20)


@pytest.mark.parametrize("seconds_to_wrap", [1, 70])
def test_a_transport_stream_whose_clock_wraps_is_whole(tmp_path, seconds_to_wrap):
    times = np.arange(80)
    stamps = 2**33 / 90000 - seconds_to_wrap + times
    video = sampled(encode(tmp_path / "a.ts", flash(times), 1, times=stamps))
    assert (video.header.duration, video.header.status) == (pytest.approx(80), "ok")
    assert first_bright_time(video) == pytest.approx(2.0)


def test_one_damaged_stamp_adds_no_time():
    clock = Clock(0.1, 0)
    for stamp in (0, 0.1, 900, 0.3, 0.4):
        clock.add(stamp, plays_until=1000)
    assert clock.times() == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])


@settings(max_examples=40)
@given(st.lists(st.floats(0.01, 0.7), min_size=1, max_size=50), st.floats(1, 60))
def test_each_sample_is_the_frame_on_screen(lengths, fps):
    edges = np.concatenate([[0], np.cumsum(lengths)])
    time, chosen = sample_frames(edges[:-1], edges[-1], fps)
    assert np.allclose(np.diff(time), 1 / fps)
    assert edges[-1] - 1.01 / fps <= time[-1] < edges[-1]
    assert (edges[chosen] <= time + 0.01).all()
    assert (time < edges[chosen + 1]).all()


@settings(max_examples=40)
@given(st.lists(st.none() | st.floats(-1e4, 1e4), min_size=1, max_size=30))
def test_any_time_stamps_give_rising_times_from_zero(stamps):
    clock = Clock(0.04, stamps[0] or 0)
    for stamp in stamps:
        clock.add(stamp)
    times = clock.times()
    assert times[0] == 0
    assert (np.diff(times) > 0).all()
    assert times[-1] <= 61 * len(stamps)
