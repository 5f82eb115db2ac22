"""Clip features and annotations -> a trained dense captioner's folder."""

from pathlib import Path

from courtside.corpus.annotations import read_annotations
from courtside.corpus.attributes import read_categories
from courtside.settings.data import ImportedFeatures
from courtside.settings.dense import DenseSettings, PhaseSettings
from courtside.settings.models import TrainingSettings
from courtside.settings.recipes import TRAINING
from courtside.settings.section import Compute
from courtside.training.dense.fit import fit_dense
from courtside.training.dense.sources import open_source


def train_dense(
    features: Path | ImportedFeatures,
    train: Path,
    validation: Path,
    folder: Path,
    categories: Path | None = None,
    network: DenseSettings = DenseSettings(),
    training: TrainingSettings = TrainingSettings(**TRAINING["compact", "dense"]),
    phases: PhaseSettings = PhaseSettings(),
    seed: int = 0,
    compute: Compute = Compute(),
) -> None:
    """`features` as a path holds a folder of caches for each video. An interrupted run resumes."""
    learned, held_out = read_annotations(train), read_annotations(validation)
    known = None
    if categories:
        known = read_categories(categories, learned, held_out)
    fit_dense(
        open_source(features, [*learned, *held_out]),
        learned,
        held_out,
        folder,
        categories=known,
        network=network,
        training=training,
        phases=phases,
        compute=compute,
        seed=seed,
    )
