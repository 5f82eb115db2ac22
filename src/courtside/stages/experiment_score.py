"""One system's predictions for all folds -> its scores, on all their test videos together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from courtside.corpus.annotations import any_timed, read_annotations, write_annotations
from courtside.corpus.predictions import read_predictions, write_predictions
from courtside.experiments.study import MEASURES
from courtside.files import read_json, write_json
from courtside.metrics.meteor import Meteor
from courtside.metrics.method import Method
from courtside.metrics.scoring import measure_files

RESAMPLES = 500


def experiment_score(
    folds: Sequence[Path],
    references: Sequence[Sequence[Path]],
    output: Path,
    seed: int,
    protocol: int = 2019,
    verbs: Path | None = None,
) -> None:
    """`references` has each reference's file for each fold. The joined files stay in `output`."""
    joined = [output / f"references_{number + 1}.json" for number in range(len(references))]
    for path, parts in zip(joined, references, strict=True):
        write_annotations(path, {v: a for own in parts for v, a in read_annotations(own).items()})
    timed = any_timed(read_annotations(joined[0]).values())
    models = [read_json(fold / "model.json") for fold in folds]
    result: dict[str, Any] = {"seed": seed, "not_held_out": sum(m["not_held_out"] for m in models)}
    measures, resampled = dict[str, Any](), dict[str, Any]()
    with Meteor() as meteor:
        for kind in ("learned", "true", "proposals"):
            if not (folds[0] / f"{kind}.json").exists():
                continue
            told = (read_predictions(fold / f"{kind}.json").events.items() for fold in folds)
            path = output / f"{kind}.json"
            write_predictions(path, (v for own in told for v in own), captioned=kind != "proposals")
            method = Method(protocol=protocol, true_events=kind == "true" and timed, verbs=verbs)
            truth = joined[:1] if kind == "true" else joined
            [measured] = measure_files([path], truth, method, meteor=meteor)
            for name, tally in measured.tallies.items():
                if (measure := f"{kind}.{name}") in MEASURES:
                    measures[measure] = tally.percent()
                    resampled[measure] = tally.resampled(RESAMPLES, 0)
            result.setdefault("videos", len(measured.videos))
            if kind == "proposals" and "recall_curve" in measured.details:
                result["recall_curve"] = measured.details["recall_curve"]
    if "true.FCE" in measures:
        for own in (measures, resampled):
            own["true.FCE_change"] = 100 * own["true.FCE"] / np.fmax(own["true.METEOR"], 1e-9) - 100
    if models[0]["parameters"]:
        measures["model.parameters"] = np.mean([own["parameters"] for own in models])
    rounded = {name: values.round(3).tolist() for name, values in resampled.items()}
    write_json(output / "scores.json", result | {"measures": measures, "resampled": rounded})
