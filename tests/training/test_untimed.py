"""Data sets with sentences for whole clips, and no times."""

import json

import pytest
from toy_features import SENTENCES
from toy_plays import write_play

from courtside.corpus.annotations import Annotation, write_annotations
from courtside.corpus.captions import read_captions
from courtside.corpus.events import Event
from courtside.corpus.predictions import write_predictions
from courtside.jobs.calls import Call, run_call
from courtside.metrics.scoring import score_files
from courtside.settings.loading import load_settings
from courtside.stages.caption import caption


@pytest.mark.parametrize("model", ["narrator", "dense", "h-rnn"])
def test_each_clip_gets_one_sentence_and_all_are_scored_as_one_corpus(tmp_path, model):
    truth = {}
    for seed in range(12):
        play = write_play(tmp_path / f"v{seed}", seed, events=1)
        truth[f"v{seed}"] = Annotation(play.events * 2, play.duration, timed=False)
    write_annotations(labels := tmp_path / "train.json", truth)
    (empty := tmp_path / "validation.json").write_text("{}")
    training = {"epochs": 30, "batch_size": 8, "learning_rate": 0.01, "augment": False}
    settings = load_settings({"model": model, "training": training, "dense": {"variant": "DVC-D"}})
    files = {"features": tmp_path, "train": labels, "validation": empty, "folder": tmp_path / "m"}
    assert run_call(Call(f"train_{settings.family}", files | settings.training_arguments))
    assert (tmp_path / "m/curves.csv").read_text().count("_loss") == 1
    assert not {"train_proposals", "train_events"} & {
        *(tmp_path / "m/curves.csv").read_text().split(",")
    }

    told = {}
    for video, own in truth.items():
        caption(tmp_path / video, tmp_path / "m", tmp_path / "told.json")
        told[video] = read_captions(tmp_path / "told.json").events
        assert told[video] == [Event(0, own.duration, own.events[0].sentence)]
    write_predictions(tmp_path / "predictions.json", told)
    scores = score_files(tmp_path / "predictions.json", labels)
    assert (scores["protocol"], scores["METEOR"]) == ("sentences", pytest.approx(100))


def test_msr_vtts_json_scores_as_cocos_does(tmp_path):
    said = [{"video_id": f"video{n % 2}", "caption": own} for n, own in enumerate(SENTENCES)]
    (tmp_path / "msr.json").write_text(json.dumps({"videos": [], "sentences": said}))
    (tmp_path / "coco.json").write_text(json.dumps({"annotations": said}))
    told = {"video0": "Two women play.", "video1": "A dog runs."}
    write_predictions(tmp_path / "a.json", {v: [Event(0, 5, own)] for v, own in told.items()})
    (tmp_path / "b.json").write_text(
        json.dumps([{"image_id": v, "caption": s} for v, s in told.items()])
    )
    ours = score_files(tmp_path / "a.json", tmp_path / "msr.json")
    theirs = score_files(tmp_path / "b.json", tmp_path / "coco.json")
    assert 0 < ours["CIDEr"] == theirs["CIDEr"]
    assert ours["METEOR"] == theirs["METEOR"]
