"""How the shipped narrator is made: many simulated games, then a few real clips among them."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import ConcatDataset, Dataset

from courtside.basketball.commentary import comment
from courtside.captioning.checkpoint import CURVES, Checkpoint
from courtside.corpus.annotations import Annotation
from courtside.corpus.english import as_play
from courtside.errors import CourtsideError
from courtside.narration.batch import collate
from courtside.narration.examples import AnnotatedScenes
from courtside.narration.model import THRESHOLD
from courtside.narration.network import GeometryNarrator, GeometryShape
from courtside.narration.settings import FPS, NAME, GeometrySettings
from courtside.narration.simulated import CLIPS_IN_A_SHARD, SHARD_FORMAT, VOCABULARY, SimulatedClips
from courtside.settings.models import TrainingSettings
from courtside.settings.section import Compute
from courtside.training.loop import Data, Resume, Trainer

PRETRAINING = TrainingSettings(steps=200, batch_size=16, learning_rate=3e-3, weight_decay=0.05)
ADAPTING = TrainingSettings(epochs=60, steps=5, batch_size=16, learning_rate=5e-4)
VALIDATION_SHARDS, REHEARSED_SHARDS = 2, 16
REAL_SHARE = 0.25
"""Of each batch while adapting. The simulated rest keeps what the few real clips do not show."""


def pretrain(
    folder: Path, shards: Path, *, clips: int, epochs: int, compute: Compute, seed: int
) -> Checkpoint[GeometryNarrator]:
    """Simulated clips are kept in `shards`. A run that was stopped resumes."""
    network, count = GeometrySettings(), -(-clips // CLIPS_IN_A_SHARD)
    training = PRETRAINING.model_copy(update={"epochs": epochs})
    record = training.model_dump() | {"seed": seed, "simulated_clips": count * CLIPS_IN_A_SHARD}
    record |= {"simulator": SHARD_FORMAT, "fingerprints": [], "validation_fingerprints": []}
    # The shards outlast only a run that was stopped, here while it was adapting.
    if (
        shards.exists()
        and (folder / CURVES).exists()
        and (done := Checkpoint.load(folder)).training == record
    ):
        return done
    held_out, examples = (
        SimulatedClips(shards, numbers, network, seed, compute.threads)
        for numbers in (
            range(VALIDATION_SHARDS),
            range(VALIDATION_SHARDS, VALIDATION_SHARDS + count),
        )
    )
    torch.manual_seed(seed)
    model = GeometryNarrator(network, GeometryShape(vocabulary=len(VOCABULARY), fps=FPS))
    checkpoint = Checkpoint(NAME, model, VOCABULARY, THRESHOLD, 0, record)
    _fit(checkpoint, Data(examples, held_out, collate), training, folder, compute)
    return checkpoint


def adapt(
    pretrained: Checkpoint[GeometryNarrator],
    features: Path,
    annotations: Mapping[str, Annotation],
    folder: Path,
    shards: Path,
    compute: Compute,
) -> Checkpoint[GeometryNarrator]:
    """Real clips teach when things happen. Their own sentences are not learned."""
    network, seed = pretrained.model.settings, pretrained.training["seed"]
    reworded = in_stock_phrases(annotations, seed)
    real = AnnotatedScenes(features, reworded, network, VOCABULARY, augment=True)
    count = min(REHEARSED_SHARDS, pretrained.training["simulated_clips"] // CLIPS_IN_A_SHARD)
    rehearsed = range(VALIDATION_SHARDS, VALIDATION_SHARDS + count)
    simulated = SimulatedClips(shards, rehearsed, network, seed, compute.threads)
    repeats = max(round(len(simulated) * REAL_SHARE / (1 - REAL_SHARE) / len(real)), 1)
    mixed: Dataset = ConcatDataset([simulated, *[real] * repeats])
    record = pretrained.training | {
        "adapting": ADAPTING.model_dump(),
        "videos": len(reworded),
        "sentences": sum(len(annotation.events) for annotation in reworded.values()),
        "fingerprints": real.fingerprints(),
    }
    checkpoint = replace(pretrained, model=deepcopy(pretrained.model), training=record)
    _fit(checkpoint, Data(mixed, None, collate), ADAPTING, folder, compute)
    return checkpoint


def in_stock_phrases(annotations: Mapping[str, Annotation], seed: int) -> dict[str, Annotation]:
    """The same facts in the simulator's words. People name much that positions cannot show."""
    rng, reworded = np.random.default_rng(seed), {}
    for video, annotation in annotations.items():
        plays = (
            replace(play, sentence=comment(play.action, play.outcome, rng))
            for play in map(as_play, annotation.events)
            if play.action not in (None, "hold", "other")
        )
        reworded[video] = replace(annotation, events=tuple(plays))
    if not any(annotation.events for annotation in reworded.values()):
        raise CourtsideError("No annotated sentence names a dribble, pass, shot, rebound or steal.")
    return reworded


def _fit(
    checkpoint: Checkpoint[GeometryNarrator],
    data: Data,
    training: TrainingSettings,
    folder: Path,
    compute: Compute,
) -> None:
    trainer = Trainer(checkpoint.model, training, compute)
    resume = Resume(folder / "resume.pt", repr(checkpoint.training))
    trainer.fit(data, resume, checkpoint.training["seed"])
    checkpoint.save(folder, trainer.curves)
