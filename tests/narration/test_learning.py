import csv
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from simulated_caches import clips, write_video
from typer.testing import CliRunner

from courtside.basketball.actions import Action, Facts, Outcome
from courtside.basketball.events import Event
from courtside.captioning.checkpoint import Checkpoint
from courtside.cli import app
from courtside.corpus.annotations import Annotation, read_annotations, write_annotations
from courtside.corpus.manifest import VideoRow, write_manifest
from courtside.narration import pretraining, simulated
from courtside.narration.batch import collate, encode_facts
from courtside.narration.examples import AnnotatedScenes, as_lessons
from courtside.narration.network import GeometryNarrator, GeometryShape
from courtside.narration.predict import narrate
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import GeometrySettings
from courtside.narration.simulated import VOCABULARY
from courtside.settings.loading import load_settings
from courtside.settings.models import CaptionSettings
from courtside.stages.train import train
from courtside.weights.catalog import SHIPPED_NARRATOR


def in_other_words(annotation):
    """No action can be read from these sentences, so the facts must come from the fields."""
    verbs = {Action.PASS: "pasa", Action.DRIBBLE: "bota", Action.SHOT: "tira"}
    events = (
        replace(
            e, sentence=f"Our hero (Bulls) in a red shirt {verbs.get(e.action.family, 'gana')}."
        )
        for e in annotation.events
    )
    return replace(annotation, events=tuple(events))


def first_validation_loss(folder):
    rows = csv.DictReader((folder / "curves.csv").read_text().splitlines())
    return float(next(rows)["validation_spotting"])


def test_fine_tuning_learns_new_words_and_keeps_what_a_fresh_model_lacks(tmp_path):
    scenes = clips(40)
    for name, part in {
        "train": scenes[:6],
        "validation": scenes[20:28],
        "test": scenes[8:20],
    }.items():
        annotation = in_other_words(write_video(tmp_path / name, part))
        write_annotations(tmp_path / f"{name}.json", {name: annotation})
    arguments = load_settings({"model": "geometry", "training": {"epochs": 14}}).training_arguments
    files = tmp_path, tmp_path / "train.json", tmp_path / "validation.json"
    train("geometry", *files, tmp_path / "tuned", arguments)
    afresh = {"model": "geometry", "geometry": {"pretrained": False}, "training": {"epochs": 1}}
    train("geometry", *files, tmp_path / "fresh", load_settings(afresh).training_arguments)
    assert first_validation_loss(tmp_path / "tuned") < 0.7 * first_validation_loss(
        tmp_path / "fresh"
    )
    tuned = Checkpoint.load(tmp_path / "tuned")
    assert not {"red", "shirt", "bulls"} & set(tuned.vocabulary.known)
    plays, _ = narrate(tuned, VideoScenes(tmp_path / "test"), CaptionSettings())
    assert sum(play.sentence.startswith("Our hero") for play in plays) > 0.9 * len(plays) > 20
    assert {"pass", "shot"} <= {play.action.family for play in plays if play.action}
    assert {"train", *Checkpoint.load(SHIPPED_NARRATOR).training["fingerprints"]} == set(
        tuned.training["fingerprints"]
    )


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """The examples from one row of an export, whose action and outcome were corrected."""
    folder = tmp_path_factory.mktemp("edited")
    write_video(folder / "q1", clips(40)[:3])
    (folder / "plays.csv").write_text(
        "video,start,end,sentence,action,outcome,team,nth\n"
        "q1,1,2,A player (Bulls) makes a layup.,dunk,missed,Suns,2 of 9\n"
    )
    lessons = as_lessons(read_annotations(folder / "plays.csv"))
    return AnnotatedScenes(folder, lessons, GeometrySettings(), VOCABULARY, augment=False)


def test_edited_columns_are_what_is_learned(edited):
    assert edited[0].facts.tolist() == [encode_facts(Facts(Action.DUNK, Outcome.MISSED))]
    assert VOCABULARY.decode(edited[0].words[0].tolist()) == "A player dunks the ball but misses."


def test_only_annotated_stretches_teach_silence(edited):
    assert len(edited) == 1
    model = GeometryNarrator(GeometrySettings(), GeometryShape(vocabulary=len(VOCABULARY), fps=10))
    gradients = []
    model.heads.register_full_backward_hook(lambda _, __, output: gradients.extend(output))
    model(collate([edited[0]]))["spotting"].backward()
    assert gradients[0][0].any(-1).nonzero()[:, 0].tolist() == list(range(10, 20))


def test_real_sentences_are_reworded_without_what_positions_cannot_show():
    events = Event(0, 1, "He dunks with both hands and scores."), Event(1, 2, "He smiles.")
    [event] = pretraining.in_stock_phrases({"a": Annotation(events)}, 0)["a"].events
    assert "dunk" in event.sentence
    assert "hands" not in event.sentence


@pytest.fixture
def results(tmp_path, monkeypatch):
    """Shards of one game, made in this process, and two steps of each phase."""
    monkeypatch.setattr(simulated, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setattr(simulated, "GAMES_IN_A_SHARD", 1)
    for module in (simulated, pretraining):
        monkeypatch.setattr(module, "CLIPS_IN_A_SHARD", simulated.CLIPS_OF_A_GAME)
    for phase in ("PRETRAINING", "ADAPTING"):
        short = getattr(pretraining, phase).model_copy(update={"epochs": 1, "steps": 2})
        monkeypatch.setattr(pretraining, phase, short)
    annotation = write_video(tmp_path / "features/clip", clips(40)[:2])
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
