"""What is far from any view of the court is skipped, and nothing else is."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from footage import contents, encode, plain, sampled, texture

from courtside.cache import parts, store
from courtside.cache.records import Breaks
from courtside.cache.store import write_cache
from courtside.cache.timeline import runs
from courtside.perception.court_views import Look
from courtside.progress import Progress
from courtside.runner.extraction import extract
from courtside.settings.loading import load_settings
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.stages import breaks as stage
from courtside.stages import saved_looks
from courtside.stages.breaks import find_breaks, likely_breaks
from courtside.stages.camera import camera
from courtside.stages.decode import decode
from courtside.stages.passes import make_pass
from courtside.stages.segment import segment
from courtside.video.reader import SampledVideo

WOOD, GRASS, NOBODY = np.tile([65, 8, 25], (8, 1)), np.tile([45, -30, 30], (8, 1)), np.zeros((0, 3))
LOOKS = {
    "hoop": Look(0.8, False, WOOD, is_workout=False),
    "midcourt": Look(0.2, False, WOOD, is_workout=False),
    "soccer": Look(0.3, False, GRASS, is_workout=False),
    "studio": Look(0.2, True, NOBODY, is_workout=False),
    "close at the hoop": Look(0.8, True, NOBODY, is_workout=False),
    "faint hoop": Look(0.5, False, GRASS, is_workout=False),
    "workout": Look(0.3, False, NOBODY, is_workout=True),
}


def filmed(tmp_path, *camera_shots, options=None):
    """Each is stretches of a name and seconds. A picture's corner says what a look finds."""
    pictures = []
    for number, stretches in enumerate(camera_shots):
        for name, seconds in zip(stretches[::2], stretches[1::2], strict=True):
            picture = plain(200 if number % 2 else 90, 128, 96)
            picture[:16, :16] = 40 + 30 * list(LOOKS).index(name)
            pictures += [picture] * (10 * seconds)
    return encode(tmp_path / "a.mp4", pictures, 10, options=options)


def look(picture):
    return list(LOOKS.values())[round((picture[40, 40, 0] - 40.0) / 30)]


def found(video, look):
    with TemporaryDirectory() as folder:
        return find_breaks(video, look, saved_looks.SavedLooks(Path(folder, "looks.json")))


def breaks_in(tmp_path, *camera_shots, options=None):
    is_break = found(sampled(filmed(tmp_path, *camera_shots, options=options)), look)
    return [(run.start / 10, run.stop / 10) for run in runs(is_break) if is_break[run.start]]


@pytest.mark.parametrize(
    "options",
    [{"g": "5"}, {"g": "150"}, {"flags": "+ildct"}],
    ids=["many key frames", "few", "interlaced"],
)
def test_a_break_keeps_four_seconds_from_the_court(tmp_path, options):
    shots = ("hoop", 10), ("studio", 9), ("soccer", 11), ("hoop", 10), ("studio", 7), ("hoop", 5)
    assert breaks_in(tmp_path, *shots, options=options) == [(14, 26)]


@pytest.mark.parametrize("key_frames", [{"g": "5"}, {"g": "150"}, {"flags": "+ildct"}])
@pytest.mark.parametrize("stop", [3, 7])
def test_a_stopped_job_repeats_only_its_last_looks(tmp_path, monkeypatch, key_frames, stop):
    shots = ("hoop", 10), ("studio", 19), ("soccer", 21), ("midcourt", 10), ("hoop", 5)
    video, taken = filmed(tmp_path, *shots, options=key_frames), []
    decode(video, frames := tmp_path / "frames.h5")

    def run(name, most=None):
        def counted(picture):
            if len(taken) == most:
                raise KeyboardInterrupt
            taken.append(None)
            return look(picture)

        taken.clear()
        monkeypatch.setattr(stage, "load_look", lambda _: counted)
        stage.breaks(video, frames, tmp_path / name)
        return len(taken), store.Cache(tmp_path / name).read(Breaks).is_break.tolist()

    monkeypatch.setattr(saved_looks, "SAVE_EVERY", 2)
    count, whole = run("whole.h5")
    with pytest.raises(KeyboardInterrupt):
        run("resumed.h5", stop)
    assert run("resumed.h5") == (count - stop + 1, whole)
    assert any(whole)
    assert not list(tmp_path.glob(".partial-*"))


def test_a_view_without_a_hoop_is_known_by_its_floor(tmp_path):
    shots = ("hoop", 10), ("midcourt", 20), ("soccer", 10)
    assert breaks_in(tmp_path, *shots, options={"g": "10"}) == [(34, 40)]


def test_a_camera_shot_that_comes_to_the_hoop_late_is_kept_whole(tmp_path):
    shots = ("hoop", 10), ("studio", 10), ("studio", 30, "hoop", 4)
    assert breaks_in(tmp_path, *shots) == [(14, 16)]


@pytest.mark.parametrize("name", ["close at the hoop", "faint hoop", "workout"])
def test_possible_play_keeps_only_its_own_camera_shot(tmp_path, name):
    shots = ("hoop", 10), ("studio", 10), (name, 5), ("studio", 10)
    assert breaks_in(tmp_path, *shots) == [(14, 20), (25, 35)]


@pytest.mark.parametrize("seconds", [0, 2])
def test_nothing_is_skipped_where_hoops_are_hardly_found(tmp_path, seconds):
    assert breaks_in(tmp_path, ("hoop", seconds), ("soccer", 15), ("studio", 15)) == []


def test_the_progress_rises_while_the_looks_are_made(tmp_path, monkeypatch):
    video = sampled(filmed(tmp_path, ("hoop", 10), ("studio", 20), ("soccer", 20)))
    monkeypatch.setattr("courtside.progress.LISTENER_INTERVAL", 0)
    monkeypatch.setattr(Progress, "listener", (shares := []).append)
    found(video, look)
    assert shares == sorted(shares)
    assert shares[0] == 0 and 0.9 < shares[-1] < 1


@pytest.mark.parametrize("hoop_seconds", [10, 1])
def test_key_frames_beyond_an_excerpt_tell_the_breaks_of_the_whole(tmp_path, hoop_seconds):
    shots = ("hoop", hoop_seconds), ("studio", 12), ("midcourt", 5), ("studio", 6), ("soccer", 12)
    video = filmed(tmp_path, *shots, options={"g": "5"})
    whole = found(sampled(video), look)[5::10]
    decode(video, frames := tmp_path / "excerpt.h5", start=20, end=21)
    guessed = likely_breaks(SampledVideo(video, frames), look, np.arange(len(whole)) + 0.7 - 20)
    np.testing.assert_array_equal(guessed, whole)
    assert whole.any() == (hoop_seconds == 10)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """A simulated play, ten seconds of other pictures, and the play again."""
    play = list(render(simulate_play(1, fps=10), 640, 360, frames=range(10)))
    pictures = play + [texture(n // 50, 640, 360, grain=40) for n in range(100)] + play
    return encode(tmp_path_factory.mktemp("recording") / "a.mp4", pictures, 10, options={"g": "10"})


@pytest.mark.usefixtures("warm")
def test_skipping_empties_the_break_and_changes_nothing_of_the_play(recording, tmp_path):
    skipping, reading = (
        extract(recording, tmp_path / preset, load_settings(settings), ["numbers", "hoop"])
        for preset, settings in {"default": {}, "all": {"breaks": {"skip": False}}}.items()
    )
    assert np.flatnonzero(skipping["breaks"].read(Breaks).is_break).tolist() == [*range(50, 70)]
    assert not reading["breaks"].read(Breaks).is_break.any()
    for cache, dataset in (("detections", "score"), ("rims", "ring_score"), ("camera", "camera")):
        skipped, whole = (contents(caches[cache].path)[dataset] for caches in (skipping, reading))
        assert not skipped[50:70].any()
        assert whole[:10].any()
        np.testing.assert_array_equal(skipped[np.r_[:10, 110:120]], whole[np.r_[:10, 110:120]])


@pytest.mark.usefixtures("warm")
@pytest.mark.parametrize("stage", [segment, camera])
def test_a_job_resumes_before_in_and_after_a_break(recording, tmp_path, monkeypatch, stage):
    index = extract(
        recording, tmp_path, load_settings({"videos": recording, "end": 1}), ["frames"]
    )["frames"]
    with write_cache(breaks := tmp_path / "breaks.h5", index.header, index.time) as cache:
        cache.extend(Breaks(np.isin(range(10), [3, 4, 5, 9])))
    stage(recording, index.path, tmp_path / "whole.h5", breaks=breaks)
    monkeypatch.setattr(store, "SAMPLES_IN_MEMORY", 1)
    monkeypatch.setattr(parts, "ROWS", 1)

    def one_row(work):
        def rows(pictures, first):
            yield next(iter(work.rows(pictures, first)))
            raise KeyboardInterrupt

        return replace(work, rows=rows)

    for _ in range(9):
        with pytest.raises(KeyboardInterrupt):
            make_pass(one_row(stage.plan(recording, index.path, tmp_path / "a.h5", breaks=breaks)))
    stage(recording, index.path, tmp_path / "a.h5", breaks=breaks)
    np.testing.assert_equal(contents(tmp_path / "a.h5"), contents(tmp_path / "whole.h5"))


def test_a_break_is_little_of_a_jobs_progress(tmp_path, monkeypatch):
    video = encode(tmp_path / "a.mp4", [texture(0)] * 40, 10)
    decode(video, frames := tmp_path / "frames.h5")
    index = store.Cache(frames)
    with write_cache(breaks := tmp_path / "breaks.h5", index.header, index.time) as cache:
        cache.extend(Breaks(index.time >= 1))
    monkeypatch.setattr("courtside.progress.LISTENER_INTERVAL", 0)
    monkeypatch.setattr(Progress, "listener", (shares := []).append)
    camera(video, frames, tmp_path / "camera.h5", breaks=breaks)
    assert shares == sorted(shares)
    assert shares[10] > 0.9
