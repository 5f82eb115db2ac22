from dataclasses import replace

import pytest
from simulated_caches import clips, write_video
from typer.testing import CliRunner

from courtside.cli import app
from courtside.corpus.annotations import Annotation, write_annotations
from courtside.corpus.events import Event
from courtside.corpus.manifest import VideoRow, write_manifest
from courtside.settings.loading import load_settings
from courtside.settings.models import CaptionSettings
from courtside.stages.train_geometry import train_geometry
from courtside.training.checkpoint import Checkpoint
from courtside.training.geometry import pretraining
from courtside.training.geometry.narration import narrate
from courtside.training.geometry.scenes import VideoScenes
from courtside.weights.catalog import SHIPPED_NARRATOR


def in_other_words(annotation):
    events = (
        replace(e, sentence=e.sentence.replace("A player", "Our hero in a red shirt"))
        for e in annotation.events
    )
    return replace(annotation, events=tuple(events))


def test_fine_tuning_learns_new_words_and_keeps_what_a_fresh_model_lacks(tmp_path):
    shots = clips(30, seed=5)
    parts = {"train": shots[:8], "validation": shots[8:12], "test": shots[12:]}
    for name, own in parts.items():
        write_annotations(
            tmp_path / f"{name}.json", {name: in_other_words(write_video(tmp_path / name, own))}
        )
    training = load_settings({"model": "geometry"}).training
    files = tmp_path, tmp_path / "train.json", tmp_path / "validation.json"
    train_geometry(*files, tmp_path / "tuned", SHIPPED_NARRATOR, training=training)
    train_geometry(*files, tmp_path / "fresh", training=training)
    losses = {
        name: min(
            float(row.split(",")[9])
            for row in (tmp_path / name / "curves.csv").read_text().split()[1:]
        )
        for name in ("tuned", "fresh")
    }
    assert (tmp_path / "tuned/curves.csv").read_text().split(",")[9] == "validation_spotting"
    assert losses["tuned"] < 0.7 * losses["fresh"]
    tuned = Checkpoint.load(tmp_path / "tuned")
    assert not {"red", "shirt"} & set(tuned.vocabulary.known)
    events, _ = narrate(tuned, VideoScenes(tmp_path / "test"), CaptionSettings())
    assert sum(event.sentence.startswith("Our hero") for event in events) > 0.9 * len(events) > 20
    assert {"train", *Checkpoint.load(SHIPPED_NARRATOR).training["fingerprints"]} == set(
        tuned.training["fingerprints"]
    )


def test_real_sentences_are_retold_without_what_positions_cannot_show():
    events = Event(0, 1, "He dunks with both hands and scores."), Event(1, 2, "He smiles.")
    [event] = pretraining.retold({"a": Annotation(events)}, 0)["a"].events
    assert "dunk" in event.sentence
    assert "hands" not in event.sentence


@pytest.fixture
def results(tmp_path, monkeypatch):
    monkeypatch.setattr(pretraining, "VALIDATION_SHARDS", 1)
    monkeypatch.setattr(
        pretraining, "ADAPTING", pretraining.ADAPTING.model_copy(update={"epochs": 1})
    )
    annotation = write_video(tmp_path / "features/clip", clips(2))
    write_annotations(tmp_path / "plays.json", {"clip": annotation})
    write_manifest(
        tmp_path / "videos.tsv", [VideoRow("clip", "clip.mp4", annotation.duration, "ok", "")]
    )
    return tmp_path


def test_one_command_pretrains_and_adapts(results):
    options = [
        "--results",
        results,
        "--annotations",
        results / "plays.json",
        "-o",
        results / "made",
    ]
    run = CliRunner().invoke(app, ["train-narrator", *map(str, options), "--clips=1", "--epochs=1"])
    assert run.exit_code == 0, run.exception
    made, pretrained = (Checkpoint.load(results / name) for name in ("made", "models/pretrained"))
    assert (pretrained.training["fingerprints"], made.training["fingerprints"]) == ([], ["clip"])
    assert not made.model.heads.weight.equal(pretrained.model.heads.weight)
    assert not (results / "simulated-clips").exists()
