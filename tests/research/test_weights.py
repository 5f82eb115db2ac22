"""What the full stack does about weights that are missing, foreign or not yet fetched."""

import sys
from pathlib import Path

import pytest
import torch

from courtside.errors import CourtsideError
from courtside.perception import backends
from courtside.settings.loading import load_settings
from courtside.settings.section import Compute

LOADERS = {
    "segment": backends.load_detector,
    "pose": backends.load_pose_estimator,
    "flow": backends.load_flow_estimator,
}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COURTSIDE_CACHE", str(tmp_path / "cache"))


def load(stage, **settings):
    section = getattr(load_settings({"stack": "full", stage: settings}), stage)
    return LOADERS[stage](section, Compute())


@pytest.mark.parametrize(
    ("stage", "file", "name"),
    [
        ("segment", "yolo11n-seg.pt", "yolo11n-seg"),
        ("pose", "256x192-acd4a1ef_20230504.pth", "mmpose.rtmpose-s"),
        ("flow", "raft_small-things-b7d9f997.ckpt", "ptlflow.raft_small.things"),
    ],
)
def test_missing_or_damaged_weights_name_the_command_that_gets_them(stage, file, name):
    with pytest.raises(CourtsideError, match=f"{file} is missing.*`courtside fetch {name}`"):
        load(stage)
    assert name in backends.stack_downloads("full")
    path = backends.find_pretrained(name).path
    path.parent.mkdir()
    path.write_text("a login page")
    with pytest.raises(CourtsideError, match=f"{file} is damaged.*`courtside fetch {name}`"):
        load(stage)


class TouchesAFile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("stage", LOADERS)
def test_code_in_a_checkpoint_is_not_run(stage, tmp_path):
    torch.save({"state_dict": {}, "model": TouchesAFile(tmp_path / "ran")}, tmp_path / "odd.pt")
    with pytest.raises(CourtsideError, match=r"odd\.pt .* holds (code|a Python object)"):
        load(stage, weights=tmp_path / "odd.pt")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("stage", "library"), [("segment", "ultralytics"), ("pose", "mmpose"), ("flow", "ptlflow")]
)
def test_a_backend_that_is_not_installed_says_how_to_install_it(stage, library, monkeypatch):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(CourtsideError, match=f"{library} backend is not installed.*make install"):
        load(stage)


def test_the_light_stack_fetches_nothing_of_the_full_one():
    assert backends.stack_downloads("light") == ["resnet18", "blazepose"]
