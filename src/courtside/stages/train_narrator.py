"""Caches and annotations -> the folder of a trained narrator."""

from pathlib import Path

from courtside.corpus.annotations import read_annotations
from courtside.settings.models import NarratorSettings, TrainingSettings
from courtside.settings.section import Compute
from courtside.training.narrator import fit_narrator


def train_narrator(
    features: Path,
    train: Path,
    validation: Path,
    folder: Path,
    network: NarratorSettings = NarratorSettings(),
    training: TrainingSettings = TrainingSettings(),
    seed: int = 0,
    compute: Compute = Compute(),
) -> None:
    """`features` holds a folder of caches for each video. An interrupted run resumes."""
    fit_narrator(
        features,
        read_annotations(train),
        read_annotations(validation),
        folder,
        network=network,
        training=training,
        compute=compute,
        seed=seed,
    )
