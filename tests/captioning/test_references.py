"""The workflow's scores are those of `courtside score` on the user's own file."""

import json

import pytest
from toy_features import SENTENCES, fit, write_toys

from courtside.basketball.events import Event
from courtside.corpus.annotations import read_annotations
from courtside.corpus.manifest import VideoRow, write_manifest
from courtside.corpus.predictions import read_predictions, write_predictions
from courtside.files import read_json, write_json
from courtside.metrics.scoring import score_files
from courtside.stages.experiment_splits import experiment_splits
from courtside.stages.predict import predict
from courtside.stages.score import score
from courtside.stages.splits import splits

TIMES = [[4, 17], [0, 3], [1, 2], [11, 12], [-1, 5], [3, 2]]
"""In a video of 10 s: too long, out of order, past its end, before its start, and backwards."""


@pytest.fixture
def folder(tmp_path):
    entry = {"timestamps": TIMES, "sentences": [*SENTENCES, *SENTENCES[:2]]}
    stated = {"v_toy0": "train", "v_toy1": "train", "v_toy2": "test"}
    (tmp_path / "all.json").write_text(
        json.dumps({v: entry | {"split": stated[v]} for v in stated})
    )
    (tmp_path / "mine.json").write_text(json.dumps({"v_toy2": entry}))
    write_manifest(tmp_path / "videos.tsv", [VideoRow(v, v, 10, "ok", "") for v in stated])
    train, validation, test, *more = (
        tmp_path / name for name in ("train.json", "val.json", "test.json", "a", "b")
    )
    splits(tmp_path / "all.json", tmp_path / "videos.tsv", None, train, validation, [test], *more)
    return tmp_path


def test_references_are_not_clipped_to_the_video(folder, meteor):
    events = [Event(0, 3, SENTENCES[1], 0.9), Event(4, 10, SENTENCES[0], 0.8)]
    write_predictions(path := folder / "predictions.json", {"v_toy2": events})
    score(
        {"learned": [path]}, [[folder / "test.json"]], {"learned": folder / "s.json"}, bootstrap=9
    )
    expected = score_files(path, folder / "mine.json", bootstrap=9, meteor=meteor)
    assert read_json(folder / "s.json") == expected | {"references": ["test.json"]}


def test_true_events_keep_their_given_times(folder):
    features, truth = write_toys(folder / "features.h5", range(3))
    fit(features, truth, {}, folder / "model", model="lstm-yt", training={"epochs": 1})
    output, only = folder / "true.json", [folder / "test.json"]
    predict(features, folder / "model", {"true": output}, folder / "videos.tsv", only)
    described = read_predictions(output).events["v_toy2"]
    assert [[event.start, event.end] for event in described] == [*TIMES[:3], TIMES[4]]


def test_folds_learn_from_mended_events_and_are_scored_on_the_given_ones(folder):
    files = (folder / name for name in ("train.json", "val.json", "test.json", "all.json"))
    experiment_splits(folder / "videos.tsv", *files, folder / "fold", 1, folds=3, share=0)
    times = {
        name: {v: [[e.start, e.end] for e in a.events] for v, a in read_annotations(path).items()}
        for name in ("train", "test")
        for path in [folder / f"fold/{name}.json"]
    }
    assert times["test"] == {"v_toy0": TIMES}
    mended = [[0, 3], [0, 5], [1, 2], [4, 10]]
    assert times["train"] == {"v_toy1": mended, "v_toy2": mended}


def test_a_studys_folds_are_scored_together(folder, meteor):
    entries, events = read_json(folder / "all.json"), [Event(0, 3, SENTENCES[1], 0.9)]
    predicted = {"v_toy0": events, "v_toy1": [], "v_toy2": events * 2}
    for video, entry in entries.items():
        write_json(folder / f"true_{video}.json", {video: entry})
        write_predictions(folder / f"learned_{video}.json", {video: predicted[video]})
    learned, truth = (
        [folder / f"{kind}_{v}.json" for v in entries] for kind in ("learned", "true")
    )
    kinds = {"learned": learned, "proposals": [folder / "none.json"]}
    score(kinds, [truth], {"learned": folder / "s.json"}, study=folder / "scored")
    write_predictions(folder / "whole.json", predicted)
    expected = score_files(folder / "whole.json", folder / "all.json", meteor=meteor)
    assert read_json(folder / "s.json")["METEOR"] == expected["METEOR"] > 0
