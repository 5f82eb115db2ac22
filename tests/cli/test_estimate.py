import re

import pytest
from footage import encode
from typer.testing import CliRunner

from courtside.cli import app
from courtside.errors import CourtsideError
from courtside.runner.estimate import try_out
from courtside.runner.extraction import extract
from courtside.runner.resources import busy_cores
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


def test_the_excerpts_of_readable_videos_are_counted_and_nothing_is_left_behind(video, caplog):
    video.with_name("notes.mp4").write_text("not a video")
    run = estimate(video.parent, "--cores", "8", "--config", "start=0.5", "model=dense")
    assert "1 video, 1 s in all" in run.stdout
    assert re.search(r"on 8 cores.*\nreport .*kB\nfeatures .*kB\n\n", run.stdout)
    assert "Left out" in caplog.text
    assert len(list(video.parent.iterdir())) == 2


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
