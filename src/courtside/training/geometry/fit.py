"""Training the geometry narrator on a user's annotations, from the shipped weights or afresh."""

import logging
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import get_args

import torch

from courtside.captioning.geometry.batch import collate
from courtside.captioning.geometry.narrator import GeometryNarrator, GeometryShape
from courtside.corpus.actions import read_facts
from courtside.corpus.annotations import Annotation, any_timed
from courtside.corpus.vocabulary import Vocabulary
from courtside.errors import CourtsideError
from courtside.settings.models import (
    UNTIMED,
    CaptionSettings,
    Colour,
    GeometrySettings,
    TrainingSettings,
)
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.geometry.examples import AnnotatedScenes
from courtside.training.geometry.narration import narrate
from courtside.training.geometry.scenes import FPS
from courtside.training.loop import Data, Resume, Trainer
from courtside.training.narrator import best_threshold
from courtside.training.preparation import training_record, training_vocabulary, usable_validation

log = logging.getLogger(__name__)

KIT = re.compile(
    rf" in (?:an? )?(?:{'|'.join(get_args(Colour))})\b(?: (?:jersey|shirt|kit))?", re.I
)
THRESHOLD = 0.4
"""The confidence from which events are told, where no validation videos choose another."""

WORDS_HASTE = 15.0
"""At the rate that suits the pretrained layers, a few hundred steps teach no new words."""


def fit_geometry(
    features: Path,
    train: Mapping[str, Annotation],
    validation: Mapping[str, Annotation],
    folder: Path,
    *,
    start: Checkpoint[GeometryNarrator] | None,
    network: GeometrySettings,
    training: TrainingSettings,
    compute: Compute,
    seed: int,
) -> Checkpoint[GeometryNarrator]:
    if not any_timed(train.values()):
        raise CourtsideError(UNTIMED)
    train, validation = _without_colours(train), _without_colours(validation)
    named = [bool(read_facts(e.sentence).action) for own in train.values() for e in own.events]
    if 2 * sum(named) < len(named):
        log.warning(
            "Only %d of %d sentences name a dribble, pass, shot, rebound or steal in English. "
            "Events like the others will have no action or outcome.", sum(named), len(named),
        )  # fmt: skip
    vocabulary = training_vocabulary(train, training.min_word_count)
    if start:
        new = [word for word in vocabulary.known if word not in start.vocabulary.known]
        vocabulary = Vocabulary([*start.vocabulary.known, *new])
    validation = usable_validation(validation)
    examples = AnnotatedScenes(features, train, network, vocabulary, augment=training.augment)
    held_out = AnnotatedScenes(features, validation, network, vocabulary, augment=False)

    torch.manual_seed(seed)
    model = GeometryNarrator(network, GeometryShape(vocabulary=len(vocabulary), fps=FPS))
    if start:
        _take_over(model, start.model)
    caches = [
        (cache.header, cache.path.stat().st_mtime_ns)
        for video in (examples.videos | held_out.videos).values()
        for cache in video.caches.values()
    ]
    run = caches, train, validation, network, training, seed, start and start.training
    resume = Resume.of(folder / "resume.pt", *run)
    trainer = Trainer(model, training, compute, {"decoder": WORDS_HASTE})
    best_epoch = trainer.fit(Data(examples, held_out or None, collate), resume, seed)

    seen = [*examples.fingerprints(), *(start.training["fingerprints"] if start else [])]
    record = training_record(training, seed, best_epoch, train, seen, held_out.fingerprints())
    checkpoint = Checkpoint(model, vocabulary, {}, THRESHOLD, 0, record)
    if validation:
        everything = CaptionSettings(threshold=0)
        told = [narrate(checkpoint, held_out.videos[v], everything)[0] for v in validation]
        truth = [own.events for own in validation.values()]
        checkpoint = replace(checkpoint, threshold=best_threshold(told, truth))
    checkpoint.finish(folder, trainer.curves)
    return checkpoint


def _without_colours(annotations: Mapping[str, Annotation]) -> Mapping[str, Annotation]:
    """The network sees no colours. The kit is named afterwards, from the caches."""
    return {
        video: replace(
            own, events=tuple(replace(e, sentence=KIT.sub("", e.sentence)) for e in own.events)
        )
        for video, own in annotations.items()
    }


@torch.no_grad()
def _take_over(model: GeometryNarrator, start: GeometryNarrator) -> None:
    """The vocabulary has only grown, so the rows of new words keep their fresh values."""
    for own, learned in zip(model.parameters(), start.parameters(), strict=True):
        own[: len(learned)] = learned
