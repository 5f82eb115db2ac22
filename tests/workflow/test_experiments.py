"""A study from its file to its tables, with the model and the study that the guide shows."""

import csv
import re
from pathlib import Path

import pytest
from projects import Project
from toy_features import write_toys

from courtside.corpus.annotations import write_annotations
from courtside.corpus.predictions import read_predictions

GUIDE = (Path(__file__).parents[2] / "docs/guides/own-model.md").read_text("utf-8")
CONFIG = {
    "features": "features.h5",
    "annotations": "events.json",
    "model": "dense",
    "baseline": "{length: 32, word_size: 24, decoder_size: 32, dropout: 0}",
    "training": "{epochs: 20, batch_size: 8, learning_rate: 0.02, augment: false}",
    "experiments": "{studies: mine.yaml, seeds: 1}",
}
RUNS = "results/experiments/mine/runs"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("a study"), CONFIG)
    write_annotations(project / "events.json", write_toys(project / "features.h5", range(60))[1])
    for name, language in {"my_models.py": "python", "mine.yaml": "yaml"}.items():
        (project / name).write_text(re.search(f"```{language}\n(.*?)```", GUIDE, re.S)[1])
    assert project.jobs("experiments", cores=1)["experiment_train"] == 3
    return project


def test_the_table_has_the_users_model_above_both_controls(project):
    with (project / "results/experiments/mine/table.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["measure"] == "true.METEOR"]
    scores = {row["system"]: float(row["mean"]) for row in rows}
    assert min(scores["Mine"], scores["LSTM-YT"]) > 90
    assert max(scores["Blind"], scores["Shuffled features"]) < 35
    assert "on 12 test videos" in project.printed
    assert (project / "results/experiments/mine/plots/systems.pdf").exists()


def test_borrowed_events_are_the_other_systems(project):
    first, second = (
        read_predictions(project / f"{RUNS}/{run}/seed0/scored/learned.json").events
        for run in ("mine", "lstm-yt")
    )
    assert len(first) == 12
    for video, events in first.items():
        assert [(e.start, e.end) for e in events] == [(e.start, e.end) for e in second[video]]


def test_only_what_is_new_runs_again(project):
    with (project / "my_models.py").open("a") as file:
        file.write("# Edited.\n")
    jobs = project.plan("experiments", experiments="{studies: mine.yaml, seeds: 2}")
    # The second seed of all three systems, and the first seed of the edited one.
    assert (jobs["experiment_train"], jobs["experiment_predict"]) == (3 + 1, 3 + 1)
    assert (jobs["experiment_blind"], jobs["experiment_report"]) == (1, 1)


def test_each_fold_trains_and_all_are_scored_together(project):
    jobs = project.plan("experiments", experiments="{studies: mine.yaml, seeds: 1, folds: 2}")
    assert (jobs["experiment_train"], jobs["experiment_score"]) == (3 * 2, 4)
