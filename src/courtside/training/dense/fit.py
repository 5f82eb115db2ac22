"""Training the dense captioner: what the data decides, and the phases."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from courtside.captioning.dense.captioner import DenseCaptioner, DenseShape
from courtside.corpus.annotations import Annotation
from courtside.corpus.attributes import content_words
from courtside.metrics.meteor import Meteor
from courtside.settings.dense import DenseSettings, PhaseSettings
from courtside.settings.models import TrainingSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.corpus import ClipCorpus
from courtside.training.dense.phases import (
    CrossEntropyPhase,
    JointPhase,
    Phase,
    SelfCriticalPhase,
)
from courtside.training.dense.sources import Source
from courtside.training.loop import Resume, Trainer

log = logging.getLogger(__name__)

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
    corpus = ClipCorpus(source, train, validation, training)
    torch.manual_seed(seed)
    model = new_model(corpus, categories, network)
    data = corpus.prepare(model, model.shape.attributes, categories)

    # A phase's key holds those before it, so that new settings for one keep the earlier ones.
    run: list[object] = [source.stamp(), train, validation, categories, network, seed]
    curves: list[dict[str, Any]] = []
    best_epochs = {}
    with Meteor(cache_size=REWARDS_REMEMBERED) as meteor:
        for number, (kind, settings) in enumerate(schedule(network, training, phases)):
            if kind is JointPhase and not corpus.timed:
                continue
            phase = kind(model, phases, corpus.vocabulary, meteor.scores)
            run += [settings, phase.uses()]
            trainer = Trainer(phase, settings, compute)
            resume = Resume.of(folder / f"resume-{phase.name}.pt", *run)
            best_epochs[phase.name] = trainer.fit(data, resume, 3 * seed + number, phase.name)
            curves += [{"phase": phase.name} | row for row in trainer.curves]

    checkpoint = corpus.checkpoint(model, seed, best_epochs, phases=phases.model_dump())
    checkpoint.finish(folder, curves)
    return checkpoint


def new_model(
    corpus: ClipCorpus, categories: Mapping[str, Sequence[str]] | None, network: DenseSettings
) -> DenseCaptioner:
    """Only the training videos decide anything."""
    train, attributes = corpus.train, list[str]()
    if network.variant != "DVC-D" and categories is None:
        sentences = (event.sentence for own in train.values() for event in own.events)
        attributes = content_words(sentences, network.attributes)
    elif network.variant != "DVC-D" and categories:
        attributes = sorted({name for video in train for name in categories.get(video, ())})
        if lacking := len(train.keys() - categories.keys()):
            log.warning("%d of %d training videos have no category.", lacking, len(train))
    shape = DenseShape(
        vocabulary=len(corpus.vocabulary),
        widths=corpus.widths,
        attributes=tuple(attributes),
        categories=categories is not None,
        timed=corpus.timed,
    )
    return DenseCaptioner(network, shape)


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
