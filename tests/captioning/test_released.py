"""What the first release stored still opens, and gives the same captions."""

import shutil
from dataclasses import replace
from pathlib import Path

import h5py
import pytest
from disks import full_disk
from safetensors.torch import load_file

from courtside import open_features
from courtside.api import RECORDS
from courtside.captioning.checkpoint import Checkpoint
from courtside.corpus.captions import read_captions
from courtside.errors import CourtsideError
from courtside.files import read_json, write_json
from courtside.settings.loading import load_settings
from courtside.settings.registry import spec_of
from courtside.stages.predict import caption_video

RELEASED = Path(__file__).parents[1] / "released"
CACHES = RELEASED / "sim_001"


def test_every_record_of_the_caches_opens_as_it_was_stored():
    video = open_features(CACHES)
    later = {"rim_candidates", "hoops", "hoop_events", "scoreboard", "graphic", "numbers"}
    for name in RECORDS.keys() - later - {"breaks", "camera_motion", "calibration", "court_fits"}:
        cache, _ = RECORDS[name]
        with h5py.File(CACHES / f"{cache}.h5") as file:
            for field, values in vars(getattr(video, name)).items():
                assert (values == file[field][:]).all()
                assert len(values) == len(file["time"]) > 0


@pytest.mark.parametrize("model", ["geometry", "narrator", "dense"])
def test_a_checkpoint_opens_whole_and_gives_the_same_captions(model):
    folder = RELEASED / "models" / model
    assert load_settings({"videos": ".", "checkpoint": folder}).model == model
    trained, saved = Checkpoint.load(folder), read_json(folder / "settings.json")
    assert trained.model.state_dict().keys() == load_file(folder / "weights.safetensors").keys()
    settings = trained.model.settings.model_dump(mode="json")
    assert settings == {**spec_of(model).unstated, **saved["network"]}
    assert (trained.training, trained.threshold) == (saved["training"], saved["threshold"])

    captions, expected = caption_video(CACHES, folder), read_captions(RELEASED / f"{model}.json")
    assert expected.events
    assert (captions.duration, tuple(captions.warnings)) == (expected.duration, expected.warnings)
    for event, old in zip(captions.events, expected.events, strict=True):
        # Another CPU may round the last digit the other way.
        numbers = {name: getattr(old, name) for name in ("start", "end", "score")}
        assert {name: getattr(event, name) for name in numbers} == pytest.approx(numbers, abs=2e-3)
        assert vars(replace(event, **numbers)).items() >= {
            (name, value) for name, value in vars(old).items() if "probability" not in name
        }


def test_a_model_that_went_on_from_earlier_shipped_weights_keeps_their_shape(tmp_path):
    folder = shutil.copytree(RELEASED / "models/geometry", tmp_path / "tuned")
    saved = read_json(folder / "settings.json")
    saved["network"]["pretrained"] = True
    write_json(folder / "settings.json", saved)
    assert "descriptors" in load_settings({"videos": ".", "checkpoint": folder}).model_caches
    plays, stored = caption_video(CACHES, folder).events, read_captions(RELEASED / "geometry.json")
    assert [play.sentence for play in plays] == [play.sentence for play in stored.events]


@pytest.mark.parametrize("room", [0, 1000, 20_000])
def test_a_checkpoint_that_the_disk_cannot_take_is_named_and_leaves_nothing(tmp_path, room):
    trained = Checkpoint.load(RELEASED / "models/narrator")
    with full_disk(room), pytest.raises(CourtsideError, match=r"weights\.safetensors could not"):
        trained.save(tmp_path, [{"epoch": 1}])
    assert not list(tmp_path.iterdir())
    trained.save(tmp_path, [{"epoch": 1}])
    assert caption_video(CACHES, tmp_path) == caption_video(CACHES, RELEASED / "models/narrator")
