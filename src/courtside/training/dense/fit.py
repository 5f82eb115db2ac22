"""Training the dense captioner: what the data decides, the phases, and the short list's cut."""

import hashlib
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from courtside.captioning.dense.captioner import DenseCaptioner, DenseShape
from courtside.corpus.annotations import Annotation
from courtside.corpus.attributes import content_words
from courtside.metrics.meteor import Meteor
from courtside.settings.dense import DenseSettings, PhaseSettings
from courtside.settings.models import TrainingSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint, write_curves
from courtside.training.dense.captioning import propose
from courtside.training.dense.examples import BYTES_IN_MEMORY, ClipReader, DenseExamples, collate
from courtside.training.dense.phases import (
    CrossEntropyPhase,
    JointPhase,
    Phase,
    SelfCriticalPhase,
)
from courtside.training.dense.ranking import choose_short_list
from courtside.training.dense.sources import Source, read_steps
from courtside.training.examples import segments_of
from courtside.training.loop import Data, Resume, Trainer
from courtside.training.preparation import training_vocabulary, usable_validation

log = logging.getLogger(__name__)

PCA_VIDEOS, PCA_STEPS = 2000, 32
SHORT_LIST_VIDEOS = 500
REWARDS_REMEMBERED = 20_000


def fit_dense(
    source: Source,
    train: Mapping[str, Annotation],
    validation: Mapping[str, Annotation],
    folder: Path,
    *,
    categories: Mapping[str, Sequence[str]] | None = None,
    network: DenseSettings,
    training: TrainingSettings,
    phases: PhaseSettings,
    compute: Compute,
    seed: int,
) -> Checkpoint:
    """Every annotation must have its video's duration."""
    vocabulary = training_vocabulary(train, training.min_word_count)
    validation = usable_validation(validation)
    torch.manual_seed(seed)
    model = new_model(source, train, categories, len(vocabulary), network)
    read = ClipReader(source, model, BYTES_IN_MEMORY)
    labels = vocabulary, model.shape.attributes, categories
    data = Data(
        DenseExamples(read, train, *labels, augment=training.augment),
        DenseExamples(read, validation, *labels, augment=False) or None,
        collate,
    )

    # A phase's key holds those before it, so that new settings for one keep the earlier ones.
    key = hashlib.sha256(repr([source.stamp(), train, validation, categories]).encode())
    curves: list[dict[str, Any]] = []
    best_epochs = {}
    with Meteor(cache_size=REWARDS_REMEMBERED) as meteor:
        for number, (kind, settings) in enumerate(schedule(network, training, phases)):
            phase = kind(model, phases, vocabulary, meteor.scores)
            key.update(repr([network, settings, phase.uses(), seed]).encode())
            trainer = Trainer(phase, settings, compute)
            resume = Resume(folder / f"resume-{phase.name}.pt", key.hexdigest())
            best_epochs[phase.name] = trainer.fit(data, resume, 3 * seed + number, phase.name)
            curves += [{"phase": phase.name} | row for row in trainer.curves]

    overlap, threshold = choose_short_list(list(_judged(model, read, validation or train)))
    record = {
        "phases": phases.model_dump(),
        "seed": seed,
        "best_epoch": best_epochs,
        "videos": len(train),
        "sentences": sum(len(annotation.events) for annotation in train.values()),
        "fingerprints": _fingerprints(source, train),
        "validation_fingerprints": _fingerprints(source, validation),
    }
    layout = source.layout(next(iter(train)))
    checkpoint = Checkpoint(
        model, vocabulary, layout, threshold, overlap, training.model_dump() | record
    )
    checkpoint.save(folder)
    write_curves(folder, curves)
    for path in folder.glob("resume-*.pt"):
        path.unlink()
    return checkpoint


def new_model(
    source: Source,
    train: Mapping[str, Annotation],
    categories: Mapping[str, Sequence[str]] | None,
    vocabulary: int,
    network: DenseSettings,
) -> DenseCaptioner:
    """Untrained, but for its PCA. Only the training videos decide anything."""
    attributes: list[str] = []
    if network.variant != "DVC-D" and categories is None:
        sentences = (event.sentence for own in train.values() for event in own.events)
        attributes = content_words(sentences, network.attributes)
    elif network.variant != "DVC-D" and categories:
        attributes = sorted({name for video in train for name in categories.get(video, ())})
        if lacking := len(train.keys() - categories.keys()):
            log.warning("%d of %d training videos have no category.", lacking, len(train))
    widths = tuple(stream.values.shape[1] for stream in source.read(next(iter(train))))
    shape = DenseShape(
        vocabulary=vocabulary,
        widths=widths,
        attributes=tuple(attributes),
        categories=categories is not None,
    )
    model = DenseCaptioner(network, shape)
    durations = _durations(train, PCA_VIDEOS)
    steps = min(PCA_STEPS * PCA_VIDEOS // len(durations), network.length)
    model.projection.fit(read_steps(source, *video, steps, widths) for video in durations.items())
    return model


def schedule(
    network: DenseSettings, training: TrainingSettings, phases: PhaseSettings
) -> Iterator[tuple[type[Phase], TrainingSettings]]:
    yield CrossEntropyPhase, training
    self_critical = phases.self_critical_epochs if network.variant == "DVC" else 0
    for kind, epochs in (SelfCriticalPhase, self_critical), (JointPhase, phases.joint_epochs):
        if epochs != 0:
            epochs = epochs or math.ceil(training.epochs / 4)
            changes = {"epochs": epochs, "learning_rate": phases.learning_rate}
            yield kind, training.model_copy(update=changes)


def _judged(
    model: DenseCaptioner, read: ClipReader, annotations: Mapping[str, Annotation]
) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    durations = _durations({v: a for v, a in annotations.items() if a.events}, SHORT_LIST_VIDEOS)
    for videos, _, proposals in propose(model, read, durations):
        true = [segments_of(annotations[video].events) / durations[video] for video in videos]
        yield from zip(proposals.segments.cpu(), proposals.confidence.cpu(), true, strict=True)


def _durations(annotations: Mapping[str, Annotation], most: int) -> dict[str, float]:
    """Of at most `most` videos, taken evenly."""
    taken = list(annotations)[:: math.ceil(len(annotations) / most)]
    return {video: annotations[video].duration or 0.0 for video in taken}


def _fingerprints(source: Source, annotations: Mapping[str, Annotation]) -> list[str]:
    return sorted(source.fingerprint(v, own.duration or 0.0) for v, own in annotations.items())
