"""Predictions and references -> what `courtside score --json` prints."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Literal

from courtside.corpus.annotations import any_timed, read_annotations, write_annotations
from courtside.corpus.predictions import read_predictions, write_predictions
from courtside.files import write_json
from courtside.metrics.meteor import Meteor
from courtside.metrics.method import Method
from courtside.metrics.scoring import measure_files, summarise

Kind = Literal["learned", "true", "proposals"]
RESAMPLES = 500


def score(
    predictions: Mapping[Kind, Sequence[Path]],
    references: Sequence[Sequence[Path]],
    outputs: Mapping[Kind, Path],
    study: Path | None = None,
    protocol: int = 2019,
    bootstrap: int = 0,
    verbs: Path | None = None,
    seed: int = 0,
    only_available: bool = False,
    not_held_out: Path | None = None,
) -> None:
    """Each kind of prediction, and each reference, has a file for each fold.

    A `study` joins its folds in that folder, may lack some kinds, and keeps resampled scores to
    compare systems by. `not_held_out` lists the scored videos that also chose the checkpoint.
    """
    truth = [folds[0] for folds in references]
    if study:
        truth = [study / f"references_{n + 1}.json" for n in range(len(references))]
        for path, folds in zip(truth, references, strict=True):
            write_annotations(path, {v: a for f in folds for v, a in read_annotations(f).items()})
    shared = Method(protocol=protocol, verbs=verbs, only_available=only_available)
    with nullcontext() if predictions.keys() == {"proposals"} else Meteor() as meteor:
        for kind, folds in predictions.items():
            if study and not folds[0].exists():
                continue
            path = study / f"{kind}.json" if study else folds[0]
            if study:
                joined = (pair for fold in folds for pair in read_predictions(fold).events.items())
                write_predictions(path, joined, captioned=kind != "proposals")
            true_events = kind == "true" and any_timed(read_annotations(truth[0]).values())
            method = replace(shared, true_events=true_events)
            files = truth[:1] if kind == "true" else truth
            [measured] = measure_files([path], files, method, meteor=meteor)
            scores = summarise(measured, bootstrap, seed)
            if not_held_out and (videos := not_held_out.read_text("utf-8").splitlines()):
                scores["videos_that_chose_the_checkpoint"] = len(videos)
            if study:
                scores["resampled"] = {
                    name: tally.resampled(RESAMPLES, 0).round(3).tolist()
                    for name, tally in measured.tallies.items()
                }
            write_json(outputs[kind], scores)
