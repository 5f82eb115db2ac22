"""Running a trained dense captioner or baseline over videos, many at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from courtside.captioning.events import Events
from courtside.captioning.search import Beam
from courtside.corpus.events import Event, whole_clips
from courtside.devices import torch_device
from courtside.errors import CourtsideError
from courtside.settings.data import ImportedFeatures
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.examples import ClipModel, ClipReader
from courtside.training.dense.ranking import LONGEST_SHORT_LIST, rank, short_list
from courtside.training.dense.sources import open_source
from courtside.training.examples import segments_of

STEPS_AT_ONCE, EVENTS_AT_ONCE = 8192, 4096

Found = Iterator[tuple[str, list[Event]]]


def batches(
    model: ClipModel, read: ClipReader, durations: Mapping[str, float], events: int = 1
) -> Iterator[tuple[list[str], Tensor]]:
    """Videos with their clips: fewer at once if each has many `events` to describe."""
    videos = list(durations)
    size = max(min(STEPS_AT_ONCE // model.settings.length, EVENTS_AT_ONCE // max(events, 1)), 1)
    with tqdm(total=len(videos), unit="video", delay=10, mininterval=10) as progress:
        for start in range(0, len(videos), size):
            batch = videos[start : start + size]
            clips = torch.stack([read(video, durations[video]) for video in batch])
            yield batch, clips.to(model.projection.mean.device)
            progress.update(len(batch))


class DenseCaptions:
    """Each method gives the videos of `durations` one by one, with events in seconds."""

    def __init__(
        self,
        trained: Checkpoint[Any],
        features: Path | ImportedFeatures,
        durations: Mapping[str, float],
        settings: CaptionSettings,
        compute: Compute,
    ) -> None:
        source = open_source(features, durations)
        for video in durations:
            trained.check_fits(source.layout(video), video)
        self._trained, self._durations, self._settings = trained, durations, settings
        self._model: ClipModel = trained.model.to(torch_device(compute.device))
        self._read = ClipReader(source, self._model)

    def short_lists(self) -> Found:
        """For people: a few events, in time order. Only a threshold of theirs can leave none."""
        if not self._model.shape.timed:
            return self.describe(whole_clips(self._durations))
        select = partial(short_list, overlap=self._trained.overlap)
        if (stated := self._settings.threshold) is not None:
            select = partial(select, threshold=stated, least=0)
        else:
            select = partial(select, threshold=self._trained.threshold)
        return self._select(select, LONGEST_SHORT_LIST, sentences=True)

    def ranked(self, top: int, overlap: float, *, sentences: bool) -> Found:
        """For benchmarks: the most confident events first."""
        if not self._model.shape.timed:
            raise CourtsideError("This model learned sentences without times, and ranks no events.")
        return self._select(partial(rank, overlap=overlap, limit=top), top, sentences=sentences)

    @torch.inference_mode()
    def describe(self, events: Mapping[str, Sequence[Event]]) -> Found:
        most = max(map(len, events.values()), default=0)
        for videos, clips in batches(self._model, self._read, self._durations, most):
            yield from self._described(clips, {video: events[video] for video in videos})

    @torch.inference_mode()
    def _select(
        self, select: Callable[[Tensor, Tensor], Tensor], most: int, *, sentences: bool
    ) -> Found:
        for videos, clips in batches(self._model, self._read, self._durations, most * sentences):
            found, proposed = {}, (own.cpu() for own in self._model.propose(clips))
            for video, segments, scores in zip(videos, *proposed, strict=True):
                kept = select(segments, scores)
                times = (segments[kept].double() * self._durations[video]).tolist()
                found[video] = [
                    Event(round(start, 3), round(end, 3), "", round(score, 6))
                    for (start, end), score in zip(times, scores[kept].tolist(), strict=True)
                ]
            yield from self._described(clips, found) if sentences else found.items()

    def _described(self, clips: Tensor, events: Mapping[str, Sequence[Event]]) -> Found:
        shares = [segments_of(own) / self._durations[video] for video, own in events.items()]
        rows = torch.repeat_interleave(torch.tensor(list(map(len, shares))))
        batch = Events(clips, rows.to(clips.device), torch.cat(shares).to(clips.device))
        said = self._model.describe(batch, Beam(self._settings.beam, self._settings.max_words))
        sentences = map(self._trained.vocabulary.decode, said)
        for video, own in events.items():
            yield video, [replace(event, sentence=next(sentences)) for event in own]
