"""Clip features and annotations -> the folder of a trained baseline, or of a user's own model."""

from pathlib import Path

from courtside.corpus.annotations import read_annotations
from courtside.settings.baselines import BaselineSettings, ModelName
from courtside.settings.data import ImportedFeatures
from courtside.settings.models import TrainingSettings
from courtside.settings.recipes import TRAINING
from courtside.settings.section import Compute
from courtside.training.baseline import fit_baseline
from courtside.training.dense.sources import open_source


def train_baseline(
    features: Path | ImportedFeatures,
    train: Path,
    validation: Path,
    folder: Path,
    method: ModelName,
    network: BaselineSettings = BaselineSettings(),
    training: TrainingSettings = TrainingSettings(**TRAINING["compact", "baseline"]),
    seed: int = 0,
    compute: Compute = Compute(),
) -> None:
    """`features` as a path holds a folder of caches for each video. An interrupted run resumes."""
    splits = read_annotations(train), read_annotations(validation)
    fit_baseline(
        open_source(features, [*splits[0], *splits[1]]),
        *splits,
        folder,
        method=method,
        network=network,
        training=training,
        compute=compute,
        seed=seed,
    )
