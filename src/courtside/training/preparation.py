"""What every model takes from its annotations before training."""

import logging
from collections.abc import Mapping

from courtside.corpus.annotations import Annotation
from courtside.corpus.vocabulary import Vocabulary
from courtside.errors import CourtsideError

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
