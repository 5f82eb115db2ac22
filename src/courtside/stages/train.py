"""Features and annotations -> the folder of a trained model, of any kind."""

from pathlib import Path
from typing import Any

from courtside.captioning.fitting import fit_model
from courtside.captioning.protocol import Features
from courtside.corpus.annotations import read_annotations
from courtside.settings.registry import ModelName
from courtside.settings.section import Compute


def train(
    model: ModelName,
    features: Features,
    train: Path,
    validation: Path,
    folder: Path,
    arguments: dict[str, Any],
    compute: Compute = Compute(),
) -> None:
    """`arguments` are `Settings.training_arguments`. An interrupted run resumes."""
    splits = read_annotations(train), read_annotations(validation)
    fit_model(model, features, *splits, folder, compute, **arguments)
