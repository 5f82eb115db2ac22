"""Beginning in the middle, and leaving frames undecoded, give the pictures of a plain decoding."""

from itertools import cycle

import av
import numpy as np
import pytest
from footage import encode, sampled, texture

from courtside.cache.records import Stamps
from courtside.cache.store import Cache
from courtside.cache.timeline import EARLY
from courtside.settings.section import Compute
from courtside.stages.decode import decode
from courtside.video.decoder import Decoder
from courtside.video.reader import SampledVideo

WITH_B_FRAMES = {"preset": "fast", "bf": "3", "g": "12", "x264-params": "b-adapt=0"}
FORMS = {
    "a.mp4": ("libx264", WITH_B_FRAMES),
    "open.mkv": ("libx264", WITH_B_FRAMES | {"x264-params": "b-adapt=0:open-gop=1"}),
    "refresh.mkv": ("libx264", {"preset": "fast", "g": "12", "x264-params": "intra-refresh=1"}),
    "a.ts": ("libx264", WITH_B_FRAMES),
    "a.avi": ("libx264", WITH_B_FRAMES),
    "a.h264": ("libx264", WITH_B_FRAMES),
    "a.mov": ("libx265", {"x265-params": "log-level=0:bframes=3:b-adapt=0:keyint=12"}),
    "layers.mov": ("libx265", {"x265-params": "log-level=0:temporal-layers=3:keyint=12"}),
    "a.mpg": ("mpeg2video", {"bf": "2", "g": "12"}),
    "a.webm": ("libvpx", {"g": "12"}),
    "joined.ts": ("libx264", WITH_B_FRAMES),
}


@pytest.fixture(scope="module", params=FORMS)
def film(request, tmp_path_factory):
    """Four seconds at 25 fps, and every frame as FFmpeg gives it."""
    codec, options = FORMS[request.param]
    path, wide = tmp_path_factory.mktemp("film") / request.param, texture(0, 264, 48, grain=24)
    halves = 2 if path.stem == "joined" else 1
    pictures = [wide[:, 2 * n : 2 * n + 64] for n in range(100 // halves)]
    encode(path, pictures, codec=codec, options=options)
    path.write_bytes(path.read_bytes() * halves)
    with av.open(path) as file:
        return path, np.array([frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)])


def assert_same(pictures, expected):
    assert np.abs(np.array(list(pictures)) - expected.astype(int)).max() <= 3


def test_reading_from_any_sample_gives_the_frames_of_a_plain_decoding(film):
    path, frames = film
    video, shown = sampled(path), np.arange(40) * 25 // 10
    whole = np.array(list(video.pictures()))
    assert_same(whole, frames[shown])
    # Before, on and after the key frames at samples 24 and 28.8, and at both ends.
    for first, threads in zip([1, 23, 24, 25, 29, 39], cycle([1, 2])):
        np.testing.assert_array_equal(list(video.pictures(None, threads, first)), whole[first:])


@pytest.mark.parametrize(("fps", "rate"), [(10, 30), (10, 12), (1, 30), (0.1, 8)])
def test_frames_between_the_samples_and_after_the_last_are_those_that_show(film, fps, rate):
    path, frames = film
    video, times = sampled(path, fps), np.arange(4 * rate) / rate
    [pictures] = video.share([video.view_at(times)])
    pictures, shown = np.array(list(pictures), int), ((times + EARLY) * 25).astype(int)
    assert_same(pictures, frames[shown])


@pytest.mark.parametrize("seed", range(4))
def test_jumping_over_stretches_gives_the_frames_of_a_plain_decoding(film, seed):
    path, frames = film
    video, random = sampled(path), np.random.default_rng(seed)
    shown = np.sort(random.choice(100, 3, replace=False))
    views = video.view_of(shown * 10 // 25), video.view_at(shown / 25 + 0.02)
    for view, expected in zip(views, (shown * 10 // 25 * 25 // 10, shown), strict=True):
        assert_same(*video.share([view], threads=1 + 3 * (seed % 2)), frames[expected])


@pytest.mark.parametrize(("start", "end", "threads"), [(2.0, 3.0, 1), (3.1, None, 2), (0, 1, 2)])
def test_an_excerpt_holds_those_frames_with_times_from_zero(film, tmp_path, start, end, threads):
    path, frames = film
    decode(path, tmp_path / "frames.h5", compute=Compute(threads=threads), start=start, end=end)
    video = SampledVideo(path, tmp_path / "frames.h5")
    shown = np.arange(round(10 * start), round(10 * (end or 4))) * 25 // 10
    assert video.index.source_frame.tolist() == shown.tolist()
    assert_same(video.pictures(), frames[shown])
    assert (video.time[0], video.header.start, video.header.status) == (0, start, "ok")
    assert video.header.duration == pytest.approx((end or 4) - start)


@pytest.mark.parametrize("film", ["a.mp4", "joined.ts"], indirect=True)
def test_a_start_past_the_end_is_named(film, tmp_path):
    decode(film[0], tmp_path / "frames.h5", start=5)
    assert Cache(tmp_path / "frames.h5").header.problem == "it ends at 4.0 s, before `start`"


@pytest.mark.parametrize(("name", "between"), [("a.mp4", 0), ("a.mp4", 0.5), ("a.mov", 0)])
def test_frames_that_nothing_needs_are_not_decoded(tmp_path, name, between):
    pictures = [np.roll(texture(0, 64, 48), n, 1) for n in range(120)]
    codec, options = FORMS[name]
    sampled(path := encode(tmp_path / name, pictures, 30, codec=codec, options=options))
    stamps = Cache(tmp_path / f"{name}.features/frames.h5").read(Stamps).source_stamp
    with Decoder(path) as decoder:
        decoded = [frame.pts for frame in decoder.only((stamps[30:] + between).tolist())]
    assert set(stamps[30:]) <= set(decoded)
    assert len(decoded) < 40
    with Decoder(path) as decoder:
        decoded = [frame.pts for frame in decoder.only(stamps[[1, 39]].tolist())]
    assert {*stamps[[1, 39]]} <= set(decoded)
    assert not any(stamps[5] < stamp < stamps[30] for stamp in decoded)


@pytest.mark.parametrize("film", ["a.mp4"], indirect=True)
def test_views_share_a_decoding_and_one_may_leave(film):
    video = sampled(film[0])
    late, small, gone = video.share([video.view(None, 5), video.view(32), video.view(48, 20)])
    gone.close()
    np.testing.assert_array_equal(list(late), list(video.pictures())[5:])
    np.testing.assert_array_equal(list(small), list(video.pictures(32)))
