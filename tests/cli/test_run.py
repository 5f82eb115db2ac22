"""`courtside run`: its arguments, and what signals do to it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import snakemake.cli
from footage import encode, plain
from typer.testing import CliRunner
from waiting import DEADLINE_SECONDS, all_end, wait_for

from courtside.cli import app
from courtside.cli.run import TARGETS
from courtside.errors import CourtsideError
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render

RUN = [sys.executable, "-m", "courtside", "run"]
MANIFEST = "results/videos.tsv"


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "a.mp4", [plain(0)] * 3)


@pytest.fixture
def snakemake_calls(monkeypatch):
    """The arguments of each start of Snakemake, as its own parser reads them."""
    calls = []
    parse = snakemake.cli.get_argument_parser().parse_args
    monkeypatch.setattr(snakemake.cli, "main", lambda words: calls.append(parse(words)))
    return calls


def run(*arguments):
    return CliRunner().invoke(app, ["run", "a.mp4", *arguments])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["b.mp4"], "Give one video or one folder"),
        (["--config", "fsp=5"], "Did you mean `fps`"),
        (["--configfile", "gone.yaml"], "gone.yaml: No such file"),
        (["--configfile", "b.mp4"], "b.mp4: it holds no settings"),
        (["--configfile", "deep.yaml"], "deep.yaml: "),
        (["--cors", "2"], "unrecognized arguments: --cors"),
        (["-o", "b.mp4"], "-o names a folder"),
        (["--cores", "two"], "number of cores"),
        (["--directory", "out"], "Use -o"),
        (["reprot"], "nor a target: report"),
    ],
)
def test_a_mistake_ends_in_a_message_and_writes_nothing(snakemake_calls, arguments, message):
    Path("b.mp4").write_text("not a video")
    Path("deep.yaml").write_text("fps: " + "[" * 600)
    result = run(*arguments)
    assert isinstance(result.exception, CourtsideError | SystemExit)
    assert message in f"{result.exception} {result.output}"
    assert not snakemake_calls
    assert not Path(".snakemake").exists()


def test_missing_videos_are_named():
    assert "nowhere does not exist" in str(CliRunner().invoke(app, ["run", "nowhere"]).exception)


def test_settings_are_kept_apart_from_snakemakes_arguments(snakemake_calls):
    Path("mine.yaml").write_text("fps: 12\nseed: 3")
    Path("tracks").touch()
    run("tracks", "--resources", "gpu=4", "--profile", "gpu", "fps=15", "--configfile", "mine.yaml")
    [call] = snakemake_calls
    assert (call.targets, list(call.resources.keys())) == (["tracks"], ["gpu"])
    assert Path(call.profile[0], "config.yaml").exists()
    settings = json.loads(Path(call.configfile[0]).read_text())
    assert settings == {"fps": 15, "seed": 3, "videos": str(Path("a.mp4").absolute())}


def test_a_dry_run_leaves_the_settings_that_a_clusters_jobs_read(snakemake_calls):
    run("fps=15")
    run("fps=20", "--dry-run")
    rates = [json.loads(Path(call.configfile[0]).read_text())["fps"] for call in snakemake_calls]
    assert rates == [15, 20]


@pytest.mark.parametrize(("changes", "starts"), [(0, 1), (1, 2), (9, 3)])
def test_a_failed_run_starts_again_only_if_the_videos_changed(monkeypatch, changes, starts):
    attempts = []

    def fail(words):
        attempts.append(words)
        if len(attempts) <= changes:
            Path(".snakemake/courtside-videos-changed").touch()
        sys.exit(1)

    monkeypatch.setattr(snakemake.cli, "main", fail)
    assert (run().exit_code, len(attempts)) == (1, starts)


def test_every_target_is_a_rule():
    listed = subprocess.run([*RUN, "a.mp4", "--list-rules"], capture_output=True, text=True)
    assert {*TARGETS} <= {line.partition(" ")[0] for line in listed.stdout.splitlines()}


@pytest.fixture
def endless_run():
    """As a script's `&` starts it, with SIGINT ignored. The run, and its other processes."""
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(
        "import logging, pathlib, sys, time\n"
        "def hang(*_, **__):\n"
        "    pathlib.Path('started').touch()\n"
        "    while True: time.sleep(0.02)\n"
        "if sys.orig_argv[-1] == 'worker': logging.FileHandler.__init__ = hang\n"
    )
    paths = os.pathsep.join([str(Path("site").absolute()), os.getenv("PYTHONPATH", "")])
    in_background = ["sh", "-c", 'trap "" INT; exec "$@"', "sh"]
    process = subprocess.Popen(
        [*in_background, *RUN, "a.mp4", MANIFEST],
        env=os.environ | {"PYTHONPATH": paths},
        stderr=subprocess.PIPE,
        text=True,
    )
    assert wait_for(Path("started").exists)
    yield process, psutil.Process(process.pid).children(recursive=True)
    process.kill()


def test_sigterm_stops_a_background_run_and_leaves_no_process_or_lock(endless_run):
    process, children = endless_run
    process.terminate()
    assert process.wait(DEADLINE_SECONDS) == 1
    assert all_end(children)
    assert not re.search("Traceback|Error|Exception|ERROR", process.stderr.read())
    assert not list(Path(".snakemake").glob("locks/*"))


def test_a_live_run_refuses_a_second_and_a_killed_one_does_not(endless_run):
    process, children = endless_run
    second = subprocess.run([*RUN, "a.mp4", MANIFEST], capture_output=True, text=True)
    process.kill()
    assert "Directory cannot be locked" in second.stderr
    assert all_end(children)
    subprocess.run([*RUN, "a.mp4", MANIFEST], check=True)
    assert Path(MANIFEST).exists()


def test_a_long_tmpdir_serves_the_pool_and_data_loaders(tmp_path):
    (folder := tmp_path / ("long" * 30)).mkdir()
    script = """
import os, tempfile
from multiprocessing import resource_sharer
from courtside.runner.pool import Pool
Pool(warm=()).open()
os.close(resource_sharer.DupFd(0).detach())  # How torch's loaders hand over a tensor.
assert tempfile.gettempdir() == os.environ["TMPDIR"]
"""
    environment = os.environ | {"TMPDIR": str(folder)}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


def test_snakemakes_listing_goes_to_the_log_unless_it_is_given_options():
    plain_run = subprocess.run([*RUN, "a.mp4", MANIFEST], capture_output=True, text=True)
    assert "Finished jobid" not in plain_run.stderr
    assert "Finished jobid" in Path("logs/run.log").read_text()
    forced = subprocess.run([*RUN, "a.mp4", MANIFEST, "--forceall"], capture_output=True, text=True)
    assert "Finished jobid" in forced.stderr


def test_a_long_videos_first_plays_are_told_before_its_first_run_only(
    snakemake_calls, monkeypatch, capfd
):
    play = simulate_play(3, fps=10)
    encode(Path("a.mp4"), render(play, 960, 540), 10)

    def printed(*arguments):
        run("--cores", "1", *arguments)
        return capfd.readouterr().out

    assert not printed()
    monkeypatch.setattr("courtside.cli.first_plays.MIN_VIDEO_SECONDS", 1)
    assert not printed("features")
    assert not printed("--dry-run")
    times = re.findall(r"([\d.]+) - +([\d.]+) s .*(?:shot|three|layup|dunk|jumper)", printed())
    shot = next(event for event in play.events if event.is_shot)
    assert sum(map(float, times[0])) / 2 == pytest.approx(shot.middle, abs=0.6)
    Path("results").mkdir()
    assert not printed()
    assert len(snakemake_calls) == 5
