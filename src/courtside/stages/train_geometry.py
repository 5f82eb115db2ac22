"""Caches and annotations -> a trained geometry narrator's folder."""

from pathlib import Path

from courtside.corpus.annotations import read_annotations
from courtside.settings.models import GeometrySettings, TrainingSettings
from courtside.settings.recipes import TRAINING
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.geometry.fit import fit_geometry


def train_geometry(
    features: Path,
    train: Path,
    validation: Path,
    folder: Path,
    start: Path | None = None,
    network: GeometrySettings = GeometrySettings(),
    training: TrainingSettings = TrainingSettings(**TRAINING["compact", "geometry"]),
    seed: int = 0,
    compute: Compute = Compute(),
) -> None:
    """`start` is a model of the same shape to go on from. An interrupted run resumes."""
    fit_geometry(
        features,
        read_annotations(train),
        read_annotations(validation),
        folder,
        start=Checkpoint.load(start) if start else None,
        network=network,
        training=training,
        compute=compute,
        seed=seed,
    )
