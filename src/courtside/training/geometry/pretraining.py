"""How the shipped narrator is made: many simulated games, then a few real clips among them."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import ConcatDataset, Dataset

from courtside.captioning.geometry.batch import collate
from courtside.captioning.geometry.narrator import GeometryNarrator, GeometryShape
from courtside.corpus.actions import read_facts
from courtside.corpus.annotations import Annotation
from courtside.errors import CourtsideError
from courtside.settings.models import GeometrySettings, TrainingSettings
from courtside.settings.section import Compute
from courtside.simulation.game.commentary import comment
from courtside.training.checkpoint import CURVES, Checkpoint
from courtside.training.geometry.examples import AnnotatedScenes
from courtside.training.geometry.fit import THRESHOLD
from courtside.training.geometry.scenes import FPS
from courtside.training.geometry.simulated import CLIPS_IN_A_SHARD, VOCABULARY, SimulatedClips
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
    record |= {"fingerprints": [], "validation_fingerprints": []}
    # The shards outlast only a run that was stopped, here while it was adapting.
    if (
        shards.exists()
        and (folder / CURVES).exists()
        and (done := Checkpoint.load(folder)).training == record
    ):
        return done
    held_out, examples = (
        SimulatedClips(shards, own, network, seed, compute.threads)
        for own in (range(VALIDATION_SHARDS), range(VALIDATION_SHARDS, VALIDATION_SHARDS + count))
    )
    torch.manual_seed(seed)
    model = GeometryNarrator(network, GeometryShape(vocabulary=len(VOCABULARY), fps=FPS))
    checkpoint = Checkpoint(model, VOCABULARY, {}, THRESHOLD, 0, record)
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
    """Real clips teach when things happen. Their sentences are not learned: see `retold`."""
    network, seed = pretrained.model.settings, pretrained.training["seed"]
    told = retold(annotations, seed)
    real = AnnotatedScenes(features, told, network, VOCABULARY, augment=True)
    count = min(REHEARSED_SHARDS, pretrained.training["simulated_clips"] // CLIPS_IN_A_SHARD)
    rehearsed = range(VALIDATION_SHARDS, VALIDATION_SHARDS + count)
    simulated = SimulatedClips(shards, rehearsed, network, seed, compute.threads)
    repeats = max(round(len(simulated) * REAL_SHARE / (1 - REAL_SHARE) / len(real)), 1)
    mixed: Dataset = ConcatDataset([simulated, *[real] * repeats])
    record = pretrained.training | {
        "adapting": ADAPTING.model_dump(),
        "videos": len(told),
        "sentences": sum(len(annotation.events) for annotation in told.values()),
        "fingerprints": real.fingerprints(),
    }
    checkpoint = replace(pretrained, model=deepcopy(pretrained.model), training=record)
    _fit(checkpoint, Data(mixed, None, collate), ADAPTING, folder, compute)
    return checkpoint


def retold(annotations: Mapping[str, Annotation], seed: int) -> dict[str, Annotation]:
    """The same facts in the simulator's words. People name much that positions cannot show."""
    rng, told = np.random.default_rng(seed), {}
    for video, annotation in annotations.items():
        facts = ((event, read_facts(event.sentence)) for event in annotation.events)
        events = (
            replace(event, sentence=comment(action, outcome, rng))
            for event, (action, outcome) in facts
            if action
        )
        told[video] = replace(annotation, events=tuple(events))
    if not any(annotation.events for annotation in told.values()):
        raise CourtsideError("No annotated sentence names a dribble, pass, shot, rebound or steal.")
    return told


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
    checkpoint.finish(folder, trainer.curves)
