"""What every model takes from its annotations, and records of them."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from courtside.corpus.annotations import Annotation
from courtside.corpus.vocabulary import Vocabulary
from courtside.errors import CourtsideError
from courtside.settings.models import TrainingSettings

log = logging.getLogger(__name__)


def training_vocabulary(train: Mapping[str, Annotation], min_word_count: int) -> Vocabulary:
    sentences = [event.sentence for annotation in train.values() for event in annotation.events]
    vocabulary = Vocabulary.build(sentences, min_word_count)
    if not vocabulary.known:
        raise CourtsideError(
            f"The {len(train)} training videos have {len(sentences)} sentences and no words. "
            "Annotate some, or lower training.min_word_count."
        )
    return vocabulary


def usable_validation(validation: Mapping[str, Annotation]) -> Mapping[str, Annotation]:
    if any(annotation.events for annotation in validation.values()):
        return validation
    log.warning("There are no validation events, so the last epoch's weights are kept.")
    return {}


def training_record(
    training: TrainingSettings,
    seed: int,
    best_epoch: int | dict[str, int],
    train: Mapping[str, Annotation],
    fingerprints: Iterable[str],
    validation_fingerprints: Iterable[str],
) -> dict[str, Any]:
    """The fingerprints keep a model from being scored on what it has seen."""
    return training.model_dump() | {
        "seed": seed,
        "best_epoch": best_epoch,
        "videos": len(train),
        "sentences": sum(len(annotation.events) for annotation in train.values()),
        "fingerprints": sorted(set(fingerprints)),
        "validation_fingerprints": sorted(set(validation_fingerprints)),
    }
