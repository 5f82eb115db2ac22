"""A checkpoint knows what made the caches that it learned from."""

import json
import shutil
from pathlib import Path

import h5py
import pytest
from toy_features import fit

from courtside.basketball.events import Event
from courtside.corpus.annotations import Annotation
from courtside.errors import CourtsideError
from courtside.settings.loading import load_settings
from courtside.stages.predict import caption_video

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    truth = {"sim_001": Annotation((Event(0.5, 2, "A player passes."),), 3)}
    for model in ("narrator", "geometry"):
        fit(RELEASED, truth, {}, folder / model, model=model, training={"epochs": 1})
    return folder


def remade(folder, cache, version=0, **settings):
    """The same caches, as if another version or other settings had made one of them."""
    folder = shutil.copytree(RELEASED / "sim_001", folder / "sim_001")
    with h5py.File(folder / f"{cache}.h5", "r+") as file:
        made = json.loads(file.attrs["settings"])
        made = {"version": made["version"] + version, "settings": made["settings"] | settings}
        file.attrs["settings"] = json.dumps(made)
    return folder


def warnings(caches, model):
    return [text for text in caption_video(caches, model).warnings if "was trained" in text]


@pytest.mark.parametrize(
    ("cache", "settings", "message"),
    [
        ("detections", {"backend": "ultralytics"}, "segment.backend = court, but"),
        ("detections", {"weights": "0123456789"}, "segment.weights = null, but"),
        ("poses", {"backend": "mmpose"}, "pose.backend = blazepose, but"),
    ],
)
def test_another_backend_is_refused_unless_the_model_reads_only_positions(
    models, tmp_path, cache, settings, message
):
    caches = remade(tmp_path, cache, **settings)
    with pytest.raises(CourtsideError, match=message):
        caption_video(caches, models / "narrator")
    [warning] = warnings(caches, models / "geometry")
    assert f"trained on {cache}.h5 from version" in warning


def test_another_stack_is_refused_before_any_extraction(models):
    config = {"videos": ".", "checkpoint": models / "narrator"}
    assert load_settings(config).model == "narrator"
    with pytest.raises(CourtsideError, match=r"the checkpoint needs segment\.backend = court"):
        load_settings(config | {"stack": "full"})


def test_caches_of_a_later_version_are_named_in_the_captions(models, tmp_path):
    assert not warnings(RELEASED / "sim_001", models / "narrator")
    [warning] = warnings(remade(tmp_path, "entities", version=1), models / "narrator")
    assert "entities.h5 from version 4, and this one is from version 5" in warning
