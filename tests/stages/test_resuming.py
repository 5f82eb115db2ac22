"""However a cache comes about, in parts, threads, company or after a stop, it holds the same."""

import logging
from dataclasses import replace

import numpy as np
import pytest
from footage import contents, encode

from courtside import progress
from courtside.cache import parts, store
from courtside.runner.extraction import extract
from courtside.settings.loading import load_settings
from courtside.settings.perception import FlowSettings, PoseSettings
from courtside.settings.section import Compute
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.stages.calibration import calibration
from courtside.stages.camera import camera
from courtside.stages.clips import clips
from courtside.stages.flow import flow, flow_during
from courtside.stages.hoop import hoop
from courtside.stages.numbers import numbers
from courtside.stages.passes import make_pass
from courtside.stages.pose import pose
from courtside.stages.regions import regions
from courtside.stages.rims import rims
from courtside.stages.segment import segment

pytestmark = pytest.mark.usefixtures("warm")
STAGES = {
    "detections": (segment, ["frames"]),
    "camera": (camera, ["frames"]),
    "flow": (flow, ["frames", "detections"]),
    "poses": (pose, ["frames", "entities"]),
    "regions": (regions, ["frames", "detections", "entities"]),
    "clips": (clips, ["frames"]),
    "rims": (rims, ["frames"]),
    "calibration": (calibration, ["frames", "camera"]),
    "numbers": (numbers, ["frames", "entities", "scoreboard"]),
    "hoop": (hoop, ["frames", "entities"]),
}


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """Two shots at 7 fps, so that some frames are sampled twice. Its caches are beside it."""
    shots = [render(simulate_play(n, fps=7), 480, 270, frames=range(n + 3)) for n in (1, 4)]
    path = tmp_path_factory.mktemp("whole") / "a.mp4"
    encode(path, [picture for shot in shots for picture in shot], 7)
    extract(path, path.parent)
    return path


@pytest.fixture(autouse=True)
def short_parts(video, monkeypatch):
    monkeypatch.setattr(store, "SAMPLES_IN_MEMORY", 1)
    monkeypatch.setattr(parts, "ROWS", 3)


def plan(video, name, folder, **options):
    stage, inputs = STAGES[name]
    caches = [video.with_name(f"{cache}.h5") for cache in inputs]
    return stage.plan(video, *caches, folder / f"{name}.h5", **options)


def stopping(work, after, starts):
    def rows(pictures, first):
        starts.append(first)
        for count, row in enumerate(work.rows(pictures, first)):
            if count == after:
                raise KeyboardInterrupt
            yield row

    return replace(work, rows=rows)


def assert_as_whole(video, path):
    np.testing.assert_equal(contents(path), contents(video.with_name(path.name)))


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_that_is_stopped_in_every_part_ends_with_the_same_cache(video, tmp_path, name):
    output, starts = tmp_path / f"{name}.h5", []
    while not output.exists():
        try:
            make_pass(stopping(plan(video, name, tmp_path), 4, starts))
        except KeyboardInterrupt:
            assert not output.exists()
    assert starts[:3] == [0, 3, 6]
    assert_as_whole(video, output)
    assert list(tmp_path.iterdir()) == [output]


def test_parts_from_other_settings_are_not_used(video, tmp_path):
    starts = []
    with pytest.raises(KeyboardInterrupt):
        make_pass(stopping(plan(video, "poses", tmp_path, settings=PoseSettings(margin=2)), 7, []))
    make_pass(stopping(plan(video, "poses", tmp_path), None, starts))
    assert starts == [0]
    assert_as_whole(video, tmp_path / "poses.h5")


def test_a_follower_is_left_nothing_to_do_and_its_failure_spoils_no_other(video, tmp_path):
    def broken(_pictures, _first):
        raise ValueError("no")

    failing = replace(plan(video, "clips", tmp_path), rows=broken)
    make_pass(plan(video, "poses", tmp_path), [plan(video, "regions", tmp_path), failing])
    assert [path.name for path in tmp_path.glob("*.h5")] == ["poses.h5"]
    make_pass(replace(plan(video, "regions", tmp_path), rows=broken))
    make_pass(plan(video, "clips", tmp_path))
    for name in ("poses", "regions", "clips"):
        assert_as_whole(video, tmp_path / f"{name}.h5")


@pytest.mark.parametrize("stop_after", [None, 7])
def test_flow_is_the_same_when_it_reads_detections_as_they_are_made(video, tmp_path, stop_after):
    if stop_after:
        with pytest.raises(KeyboardInterrupt):
            make_pass(stopping(plan(video, "detections", tmp_path), stop_after, []))
    segmenting = plan(video, "detections", tmp_path)
    leader, moving = flow_during(segmenting, tmp_path / "flow.h5", FlowSettings(), Compute())
    make_pass(leader, [moving])
    # Where it is behind the detections, it is left to its own job.
    assert moving.parts.done == (0 if stop_after else len(moving.parts.time))
    make_pass(plan(video, "flow", tmp_path))
    for name in ("detections", "flow"):
        assert_as_whole(video, tmp_path / f"{name}.h5")


def test_threads_change_no_result(video, tmp_path):
    for name in extract(video, tmp_path, load_settings({"threads": 3})):
        assert_as_whole(video, tmp_path / f"{name}.h5")


def test_the_time_left_follows_from_this_runs_pace(monkeypatch, caplog):
    clock = iter([0, 10, 60])
    with monkeypatch.context() as patch, caplog.at_level(logging.INFO):
        patch.setattr(progress.time, "monotonic", lambda: next(clock))
        report = progress.Progress("flow of a.mp4", total=1000, done=400)
        report.reach(401)
        report.reach(450)
    assert caplog.messages == ["flow of a.mp4: 45%, about 11 min left."]
