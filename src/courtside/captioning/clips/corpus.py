"""What training does for every model that reads only clip features, before its loop and after."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from courtside.captioning.checkpoint import Checkpoint
from courtside.captioning.clips.examples import BYTES_IN_MEMORY, ClipExamples, ClipReader, collate
from courtside.captioning.clips.network import ClipNetwork
from courtside.captioning.clips.predict import batches
from courtside.captioning.clips.ranking import choose_short_list
from courtside.captioning.clips.sources import open_source, read_steps
from courtside.captioning.fitting import TrainingRun
from courtside.captioning.protocol import Annotations
from courtside.captioning.segments import is_annotated, segments_of
from courtside.training.loop import Data

PCA_VIDEOS, PCA_STEPS = 2000, 32
SHORT_LIST_VIDEOS = 500


class ClipCorpus:
    def __init__(self, run: TrainingRun) -> None:
        self._run, self._source = run, open_source(run.features, [*run.train, *run.validation])
        streams = self._source(next(iter(run.train)))
        self.widths = tuple(stream.values.shape[1] for stream in streams)

    def prepare(
        self,
        model: ClipNetwork,
        attributes: Sequence[str] = (),
        categories: Mapping[str, Sequence[str]] | None = None,
    ) -> Data:
        """Fit the model's PCA to the training videos, and give the examples that it makes."""
        run, durations = self._run, _durations(self._run.train, PCA_VIDEOS)
        steps = min(PCA_STEPS * PCA_VIDEOS // len(durations), model.settings.length)
        model.projection.fit(
            read_steps(self._source, *video, steps, self.widths) for video in durations.items()
        )
        self._read = ClipReader(self._source, model, BYTES_IN_MEMORY)
        labels = run.vocabulary, attributes, categories
        return Data(
            ClipExamples(self._read, run.train, *labels, augment=run.settings.augment),
            ClipExamples(self._read, run.validation, *labels, augment=False) or None,
            collate,
        )

    def checkpoint(self, model: ClipNetwork, **record: Any) -> Checkpoint:
        """The trained model, with the cut for its short lists."""
        detects = self._run.timed and model.detects
        overlap, threshold = choose_short_list(list(self._proposals(model))) if detects else (0, 0)
        return self._run.checkpoint(model, threshold, overlap, **record)

    @torch.inference_mode()
    def _proposals(self, model: ClipNetwork) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Each video's segments in its annotated stretches, their scores, and the true segments."""
        truth = {v: a for v, a in (self._run.validation or self._run.train).items() if a.events}
        durations = _durations(truth, SHORT_LIST_VIDEOS)
        for videos, clips in batches(model, self._read, durations):
            proposed = (tensor.cpu() for tensor in model.propose(clips))
            for video, segments, scores in zip(videos, *proposed, strict=True):
                known = is_annotated(truth[video], segments.mean(1) * durations[video])
                true = segments_of(truth[video].events) / durations[video]
                yield segments[known], scores[known], true


def _durations(annotations: Annotations, most: int) -> dict[str, float]:
    """Of at most `most` videos, taken evenly."""
    taken = list(annotations)[:: math.ceil(len(annotations) / most)]
    return {video: annotations[video].duration or 0.0 for video in taken}
