"""The stage table agrees with the stages, and a version with what its stage computes."""

import inspect
import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from footage import contents, encode

from courtside.runner.extraction import extract
from courtside.runner.staleness import is_stale
from courtside.settings.loading import load_settings
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.stages.table import VIDEO_STAGES, WRITER

PINNED = Path(__file__).with_name("pinned_outputs.json")
SETTINGS = load_settings({"precision": "fp32", "device": "cpu"})


def summary(path):
    """The mean and the deviation of each dataset."""
    datasets = {k: v for k, v in contents(path).items() if isinstance(v, np.ndarray)}
    return {
        name: [round(float(measure(values.astype(float))), 5) for measure in (np.mean, np.std)]
        for name, values in datasets.items()
    }


@pytest.fixture(scope="module")
def caches(tmp_path_factory):
    pictures = render(simulate_play(3, fps=10), 640, 360, frames=range(8))
    video = encode(tmp_path_factory.mktemp("pinned") / "a.mp4", pictures, 10)
    return extract(video, video.parent, SETTINGS)


@pytest.mark.parametrize("name", WRITER)
def test_a_stages_output_changes_only_with_its_version(caches, name):
    pinned, now = json.loads(PINNED.read_text())[name], summary(caches[name].path)
    advice = f"Raise the stage's version, and put this in {PINNED.name}: {json.dumps(now)}"
    assert pinned["version"] == WRITER[name].version, advice
    assert now.keys() == pinned["datasets"].keys(), advice
    for dataset, (mean, deviation) in pinned["datasets"].items():
        # Other CPUs and codecs round otherwise.
        slack = 0.02 * deviation + 1e-4
        assert now[dataset] == pytest.approx([mean, deviation], abs=slack), (dataset, advice)


def test_caches_in_fp32_suit_every_precision(caches):
    for cache in caches.values():
        for precision in ("fp32", "half", "auto"):
            settings, header = SETTINGS.model_copy(update={"precision": precision}), cache.header
            video = cache.path.with_name("a.mp4")
            assert not is_stale(cache.path, header.settings, settings, video, header.fingerprint)


def test_each_stage_comes_after_what_it_reads_and_takes_what_its_row_gives():
    written = set()
    for stage in VIDEO_STAGES:
        assert written >= {*stage.caches}
        written.add(stage.cache)
        function = getattr(import_module(f"courtside.stages.{stage.name}"), stage.name)
        given = {*stage.caches, *stage.files, *stage.arguments(SETTINGS), "output"}
        assert given <= inspect.signature(function).parameters.keys()


def test_the_table_imports_no_network_library():
    code = "import sys, courtside.stages.table; print({'torch', 'openvino'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
