import re

import numpy as np
import pytest
from footage import encode, plain, texture
from typer.testing import CliRunner

from courtside.cli import app
from courtside.errors import CourtsideError
from courtside.runner.estimate import try_out
from courtside.runner.extraction import extract
from courtside.runner.resources import busy_cores
from courtside.runner.trials import trial
from courtside.settings.loading import load_settings
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.video.length import stated_length

pytestmark = pytest.mark.usefixtures("warm")


def estimate(*arguments):
    return CliRunner().invoke(app, ["estimate", *map(str, arguments)])


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    pictures = render(simulate_play(2, fps=10), 320, 180, frames=range(15))
    return encode(tmp_path_factory.mktemp("clips") / "a.mp4", pictures, 10)


def test_the_disk_is_that_of_the_caches_that_a_run_makes(video, tmp_path, monkeypatch):
    monkeypatch.setattr("courtside.runner.estimate.TRIALS", 1)
    made = sum(cache.path.stat().st_size for cache in extract(video, tmp_path).values())
    (copy := tmp_path / "b.mp4").write_bytes(video.read_bytes())
    costs = try_out({path: stated_length(path) for path in (video, copy)}, load_settings({}))
    assert costs["features"].bytes == pytest.approx(2 * made, rel=0.02)


def test_a_break_is_tried_as_one(video):
    live, skipped = (trial(video, load_settings({}), 0, 1.5, is_break=b) for b in (False, True))
    assert skipped["report"][1] < live["report"][1]


@pytest.mark.parametrize(("skip", "share_skipped"), [(True, 0.75), (False, 0)])
def test_breaks_count_by_their_share_and_are_not_tried_for_play(
    tmp_path, monkeypatch, skip, share_skipped
):
    """Play, from 30 s to 70 s of 160, stores 100 bytes a second, and a break stores 1."""

    def rates(_video, _settings, start, _length, is_break=False):
        assert not skip or is_break != (30 <= start + 5 < 70)
        return {"report": np.array([0.0, 1 if is_break else 100])}

    def likely_breaks(source, _look, times):
        return abs(source.header.start + times - 50) > 20

    monkeypatch.setattr("courtside.runner.estimate.rates", rates)
    monkeypatch.setattr("courtside.runner.estimate.likely_breaks", likely_breaks)
    path = encode(tmp_path / "a.mp4", [plain(90, 64, 36)] * 160, 1)
    costs = try_out({path: stated_length(path)}, load_settings({"breaks": {"skip": skip}}))
    assert costs["report"].bytes == 160 * (share_skipped + 100 * (1 - share_skipped))


def test_the_excerpts_of_readable_videos_are_counted_and_nothing_is_left_behind(video, caplog):
    video.with_name("notes.mp4").write_text("not a video")
    run = estimate(video.parent, "--cores", "8", "--config", "start=0.5", "model=dense")
    assert "1 video, 1 s in all" in run.stdout
    assert re.search(r"on 8 cores.*\nreport .*kB\nfeatures .*kB\n\n", run.stdout)
    assert "Left out" in caplog.text
    assert len(list(video.parent.iterdir())) == 2


def test_a_download_that_was_cut_off_is_tried_where_it_has_pictures(tmp_path, caplog):
    pictures = [texture(n, 64, 36) for n in range(150)]
    whole = encode(tmp_path / "a.mp4", pictures, 10, container_options={"movflags": "faststart"})
    content = whole.read_bytes()
    whole.write_bytes(content[: len(content) // 10])
    (tmp_path / "b.mp4").write_bytes(content[: content.index(b"mdat") + 8])
    run = estimate(tmp_path, "--config", "model=dense")
    assert re.search(r"1 video.*\nreport ", run.stdout, re.DOTALL)
    assert [record.message.split(": ")[:2] for record in caplog.records] == [
        ["Left out", str(tmp_path / "b.mp4")]
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config", "start=9"], "no video can be read after `start`"),
        (["--config", "fsp=5"], "Did you mean `fps`"),
        (["--config", "fps"], "`fps` is not SETTING=VALUE"),
        (["--configfile", "none.yaml"], "none.yaml"),
    ],
)
def test_a_mistake_is_explained(video, arguments, message):
    run = estimate(video, *arguments)
    assert isinstance(run.exception, CourtsideError)
    assert message in str(run.exception)


@pytest.mark.parametrize(("cores", "videos", "most"), [(2, 50, 2), (64, 1, 8), (400, 10, 80)])
def test_cores_that_no_video_can_use_save_no_time(cores, videos, most):
    assert most / 2 < busy_cores(cores, videos) <= most


def test_a_stream_that_states_no_length_is_counted(tmp_path):
    path = encode(tmp_path / "a.h264", render(simulate_play(2), 64, 36, frames=range(50)), 25)
    assert stated_length(path).seconds == pytest.approx(2)
