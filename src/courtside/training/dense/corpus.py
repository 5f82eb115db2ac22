"""What training does for every model that reads only clip features, before its loop and after."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from courtside.captioning.baselines.model import Baseline
from courtside.corpus.annotations import Annotation, any_timed
from courtside.settings.models import TrainingSettings
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.captioning import batches
from courtside.training.dense.examples import (
    BYTES_IN_MEMORY,
    ClipModel,
    ClipReader,
    DenseExamples,
    collate,
)
from courtside.training.dense.ranking import choose_short_list
from courtside.training.dense.sources import Source, read_steps
from courtside.training.examples import segments_of
from courtside.training.loop import Data
from courtside.training.preparation import training_record, training_vocabulary, usable_validation

PCA_VIDEOS, PCA_STEPS = 2000, 32
SHORT_LIST_VIDEOS = 500


class ClipCorpus:
    def __init__(
        self,
        source: Source,
        train: Mapping[str, Annotation],
        validation: Mapping[str, Annotation],
        training: TrainingSettings,
    ) -> None:
        """Every annotation must have its video's duration."""
        self._source, self._training = source, training
        self.vocabulary = training_vocabulary(train, training.min_word_count)
        self.train, self.validation = train, usable_validation(validation)
        self.timed = any_timed(train.values())
        self.widths = tuple(stream.values.shape[1] for stream in source.read(next(iter(train))))

    def prepare(
        self,
        model: ClipModel,
        attributes: Sequence[str] = (),
        categories: Mapping[str, Sequence[str]] | None = None,
    ) -> Data:
        """Fit the model's PCA to the training videos, and give the examples that it makes."""
        durations = _durations(self.train, PCA_VIDEOS)
        steps = min(PCA_STEPS * PCA_VIDEOS // len(durations), model.settings.length)
        model.projection.fit(
            read_steps(self._source, *video, steps, self.widths) for video in durations.items()
        )
        self._read = ClipReader(self._source, model, BYTES_IN_MEMORY)
        labels = self.vocabulary, attributes, categories
        return Data(
            DenseExamples(self._read, self.train, *labels, augment=self._training.augment),
            DenseExamples(self._read, self.validation, *labels, augment=False) or None,
            collate,
        )

    def checkpoint(
        self, model: Any, seed: int, best_epoch: int | dict[str, int], **more: Any
    ) -> Checkpoint:
        """The trained model, with the cut for its short lists."""
        finds_none = not self.timed or (isinstance(model, Baseline) and not model.proposer)
        overlap, threshold = (0, 0) if finds_none else choose_short_list(list(self._judged(model)))
        seen = (
            [self._source.fingerprint(video, own.duration or 0.0) for video, own in split.items()]
            for split in (self.train, self.validation)
        )
        record = training_record(self._training, seed, best_epoch, self.train, *seen) | more
        layout = self._source.layout(next(iter(self.train)))
        return Checkpoint(model, self.vocabulary, layout, threshold, overlap, record)

    @torch.inference_mode()
    def _judged(self, model: ClipModel) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        judges = {v: own for v, own in (self.validation or self.train).items() if own.events}
        durations = _durations(judges, SHORT_LIST_VIDEOS)
        for videos, clips in batches(model, self._read, durations):
            segments, scores = model.propose(clips)
            true = [segments_of(judges[video].events) / durations[video] for video in videos]
            yield from zip(segments.cpu(), scores.cpu(), true, strict=True)


def _durations(annotations: Mapping[str, Annotation], most: int) -> dict[str, float]:
    """Of at most `most` videos, taken evenly."""
    taken = list(annotations)[:: math.ceil(len(annotations) / most)]
    return {video: annotations[video].duration or 0.0 for video in taken}
