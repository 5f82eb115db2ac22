import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from courtside.errors import CourtsideError
from courtside.settings.loading import load_settings, setting_names
from courtside.settings.registry import SECTIONS
from courtside.settings.run import Settings
from courtside.stages.table import narration_caches, stages_for

CONFIG = (Path(__file__).parents[1] / "config.yaml").read_text()


def test_config_yaml_states_every_setting_with_its_default():
    config = yaml.safe_load(re.sub(r"(?m)^  # (\w+:)", r"  \1", CONFIG))
    stated = {*config, *(f"{k}.{n}" for k, v in config.items() if isinstance(v, dict) for n in v)}
    # A model's sections need not be there, but those that are must be whole.
    left_out = ("annotations.", *(SECTIONS.keys() - config.keys()))
    assert stated == {name for name in setting_names() if not name.startswith(left_out)}
    assert load_settings(config) == load_settings(yaml.safe_load(CONFIG)) == Settings()


def test_config_yaml_states_the_paper_recipe():
    config = yaml.safe_load(re.sub(r"(?m)^  # (\w+:) .*?  # (.*?)\.( .*)?$", r"  \1 \2", CONFIG))
    stated, paper = load_settings(config), load_settings({"recipe": "paper"})
    for section in ("narrator", "geometry", "dense", "pdvc", "baseline", "phases", "training"):
        assert getattr(stated, section) == getattr(paper, section)


def test_a_preset_changes_only_the_chosen_backends_and_yields_to_a_setting():
    stated = {"preset": "thorough", "flow": {"backend": "ptlflow"}, "regions": {"size": 400}}
    settings = load_settings(stated)
    assert (settings.segment.people_size, settings.pose.interval) == (960, 0)
    assert (settings.flow.model_name, settings.regions.size) == ("raft_small", 400)
    assert load_settings({"preset": "thorough"}).flow.model_name == "medium"
    assert load_settings({"preset": "thorough", "stack": "full"}).segment.backend == "ultralytics"


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("1:30", 90), ("1:05:00.5", 3900.5)])
def test_a_start_may_be_written_as_on_a_clock(text, seconds):
    assert load_settings({"videos": ".", "start": text}).start == seconds


def test_each_model_has_its_own_training():
    paper = load_settings({"recipe": "paper", "model": "dense"}).training
    assert (paper.learning_rate, paper.batch_size) == (1e-5, 1)
    assert load_settings({"model": "dense"}).training.batch_size > 1


def test_a_setting_wins_over_its_recipe_and_may_arrive_as_text():
    settings = load_settings({"recipe": "paper", "training": {"epochs": "2"}, "fps": "5"})
    assert (settings.training.epochs, settings.training.batch_size, settings.fps) == (2, 1, 5)


@pytest.mark.parametrize(
    ("config", "nearest"),
    [
        ({"vidoes": "x"}, "videos"),
        ({"annotation": "x"}, "annotations"),
        ({"trainig": {"epochs": 1}}, "training"),
        ({"training": {"learningrate": 1}}, "training.learning_rate"),
        ({"epochs": 3}, "training.epochs"),
        ({"training.epochs": 3}, "training.epochs"),
        ({"pose": {"weight": "x"}}, "pose.weights"),
        ({"FPS": 3}, "fps"),
        ({"chekpoint": None}, "checkpoint"),
        ({"annotations": {"tets": "x"}}, "annotations.test"),
    ],
)
def test_a_misspelt_setting_is_refused_with_the_nearest_name(config, nearest):
    with pytest.raises(CourtsideError, match=f"^[^\n]*Did you mean `{nearest}`[^\n]*$"):
        load_settings(config)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"fps": 0}, "`fps` is 0"),
        ({"videos": ".", "start": "1:75"}, "a time such as 12:30"),
        ({"videos": ".", "start": 9, "end": "0:09"}, r"end \(9 s\) is not after start"),
        ({"videos": ".", "annotations": __file__, "end": 5}, "without annotations"),
        ({"recipe": "big"}, "'compact' or 'paper'"),
        ({"videos": "no/such/folder"}, "folder does not exist"),
        ({"videos": 202401}, r"Put \./ before it"),
        ({"videos": ".", "annotations": "none.json"}, r"`annotations` .*none\.json does not exist"),
        ({"pose": "blazepose"}, "a section, which holds backend, weights, margin"),
        ({"pose": {"weights": "gone.tflite"}}, r"gone\.tflite does not exist"),
        ({"model": "geometry", "geometry": {"size": 32}}, "do not fit another `geometry.size`"),
        ({"model": "geometry", "fps": 5}, "needs fps = 10 or more"),
        ({"captions": {"teams": {"A": "red", "B": "red"}}}, "two teams have the same colour"),
        ({"captions": {"teams": {"A": "teal"}}}, "captions.teams.A.*'white', 'grey'"),
        ({"checkpoint": "."}, "not a trained model's folder"),
        ({"checkpoint": "shipped", "model": "narrator"}, "model is narrator, but .* is a geometry"),
        ({"features": "[a/{id}.npy, b/{id}.npy]"}, "in quotes"),
        ({"annotations": __file__}, "Add videos="),
        ({"videos": ".", "annotations": [__file__] * 2}, "each need their split"),
        (
            {"videos": ".", "annotations": {"test": ["none.json"]}},
            r"`annotations.test` .*none\.json",
        ),
        ({"features": "."}, "narrator cannot use imported features: it reads the players"),
        ({"features": ".", "videos": "."}, "only one of the two"),
        ({"features": "{video}.npy"}, "the video's name with {id}"),
        ({"features": ["{id}.npy"], "imported": {"rate": [1, 2]}}, "one for each pattern"),
        ({"dense": {"layers": 9}}, "with 9 layers, length must be a multiple of 1024, not 128"),
    ],
)
def test_a_wrong_value_is_refused_in_one_line(config, message):
    with pytest.raises(CourtsideError, match=message) as refusal:
        load_settings(config)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("stated", "model", "shipped"),
    [(None, "geometry", True), ("geometry", "geometry", True), ("narrator", "narrator", False)],
)
def test_without_annotations_the_shipped_narrator_replaces_no_stated_model(stated, model, shipped):
    settings = load_settings(yaml.safe_load(CONFIG) | {"videos": ".", "model": stated})
    assert (settings.model, settings.uses_shipped_narrator) == (model, shipped)


def test_features_may_come_by_split():
    by_split = {"train": "a/{id}.npy", "test": ["b/{id}.npy"]}
    settings = load_settings({"model": "dense", "features": by_split})
    assert settings.features == (Path("a/{id}.npy"), Path("b/{id}.npy"))


def test_the_report_is_silent_by_default():
    assert not load_settings(yaml.safe_load(CONFIG)).report.sound


def test_planning_a_run_imports_no_torch():
    code = "import sys, courtside.experiments.plan; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("config", "reads_poses"),
    [
        ({"checkpoint": "shipped"}, False),
        ({"checkpoint": Path(__file__).parent / "released/models/geometry"}, True),
        ({"model": "geometry"}, False),
        ({"model": "geometry", "recipe": "paper"}, True),
        ({"model": "geometry", "geometry": {"pretrained": False, "cues": ["hands"]}}, True),
    ],
)
def test_poses_and_flow_are_made_only_for_a_narrator_that_reads_them(config, reads_poses):
    stages = {stage.name for stage in stages_for(narration_caches(load_settings(config)))}
    assert stages & {"pose", "flow"} == ({"pose", "flow"} if reads_poses else set())
