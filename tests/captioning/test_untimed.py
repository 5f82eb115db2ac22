"""Data sets with sentences for whole clips, and no times."""

import json

import pytest
from toy_features import SENTENCES, SMALL, fit
from toy_plays import write_play

from courtside.basketball.events import Event
from courtside.corpus.annotations import Annotation, write_annotations
from courtside.corpus.predictions import write_predictions
from courtside.metrics.scoring import score_files
from courtside.stages.predict import caption_video


@pytest.mark.parametrize("model", ["narrator", "dense", "h-rnn"])
def test_each_clip_gets_one_sentence_and_all_are_scored_as_one_corpus(tmp_path, model, meteor):
    truth = {}
    for seed in range(12):
        play = write_play(tmp_path / f"v{seed}", seed, events=1)
        truth[f"v{seed}"] = Annotation(play.events * 2, play.duration, timed=False)
    write_annotations(labels := tmp_path / "train.json", truth)
    training = {"epochs": 30, "batch_size": 8, "learning_rate": 0.01}
    config = {"model": model, "training": training, "dense": SMALL | {"variant": "DVC-D"}}
    fit(tmp_path, truth, {}, tmp_path / "m", **config)
    assert (tmp_path / "m/curves.csv").read_text().count("_loss") == 1
    assert not {"train_proposals", "train_events"} & {
        *(tmp_path / "m/curves.csv").read_text().split(",")
    }

    predicted = {}
    for video, annotation in truth.items():
        predicted[video] = caption_video(tmp_path / video, tmp_path / "m").events
        assert predicted[video] == [Event(0, annotation.duration, annotation.events[0].sentence)]
    write_predictions(tmp_path / "predictions.json", predicted)
    scores = score_files(tmp_path / "predictions.json", labels, meteor=meteor)
    assert (scores["protocol"], scores["METEOR"]) == ("sentences", pytest.approx(100))


def test_msr_vtts_json_scores_as_cocos_does(tmp_path, meteor):
    references = [
        {"video_id": f"video{n % 2}", "caption": text} for n, text in enumerate(SENTENCES)
    ]
    (tmp_path / "msr.json").write_text(json.dumps({"videos": [], "sentences": references}))
    (tmp_path / "coco.json").write_text(json.dumps({"annotations": references}))
    predicted = {"video0": "Two women play.", "video1": "A dog runs."}
    write_predictions(
        tmp_path / "a.json", {v: [Event(0, 5, text)] for v, text in predicted.items()}
    )
    (tmp_path / "b.json").write_text(
        json.dumps([{"image_id": v, "caption": s} for v, s in predicted.items()])
    )
    ours = score_files(tmp_path / "a.json", tmp_path / "msr.json", meteor=meteor)
    theirs = score_files(tmp_path / "b.json", tmp_path / "coco.json", meteor=meteor)
    assert 0 < ours["CIDEr"] == theirs["CIDEr"]
    assert ours["METEOR"] == theirs["METEOR"]
