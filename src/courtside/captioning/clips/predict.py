"""Running a trained dense captioner or baseline over videos, many at a time."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm

from courtside.basketball.events import Event
from courtside.captioning.clips.events import Events
from courtside.captioning.clips.examples import ClipReader
from courtside.captioning.clips.network import ClipNetwork
from courtside.captioning.clips.ranking import MAX_SHORT_LIST, rank, short_list
from courtside.captioning.clips.sources import open_source
from courtside.captioning.protocol import EventsByVideo, ModelPredictor, Predictions
from courtside.captioning.search import Beam
from courtside.captioning.segments import segments_of

STEPS_AT_ONCE, EVENTS_AT_ONCE = 8192, 4096


def batches(
    model: ClipNetwork, read: ClipReader, durations: Mapping[str, float], events: int = 1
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


class ClipPredictor(ModelPredictor):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.describes, self.detects = self.model.describes, self.model.detects
        self.ranks = self.detects and self.model.shape.timed
        self._read = ClipReader(open_source(self.features, self.durations), self.model)

    def detect(self) -> Predictions:
        """Only a threshold of the user's can leave no event."""
        select = partial(short_list, overlap=self.trained.overlap, threshold=self.trained.threshold)
        if self.settings.threshold is not None:
            select = partial(select, threshold=self.settings.threshold, least=0)
        return self._select(select, MAX_SHORT_LIST, sentences=True)

    def rank(self, top: int, overlap: float, *, sentences: bool) -> Predictions:
        if not self.model.shape.timed:
            return super().rank(top, overlap, sentences=sentences)
        return self._select(partial(rank, overlap=overlap, limit=top), top, sentences=sentences)

    @torch.inference_mode()
    def describe(self, events: EventsByVideo) -> Predictions:
        most = max(map(len, events.values()), default=0)
        for videos, clips in batches(self.model, self._read, self.durations, most):
            yield from self._described(clips, {video: events[video] for video in videos})

    @torch.inference_mode()
    def _select(
        self, select: Callable[[Tensor, Tensor], Tensor], most: int, *, sentences: bool
    ) -> Predictions:
        for videos, clips in batches(self.model, self._read, self.durations, most * sentences):
            events, proposed = {}, (tensor.cpu() for tensor in self.model.propose(clips))
            for video, segments, scores in zip(videos, *proposed, strict=True):
                kept = select(segments, scores)
                times = (segments[kept].double() * self.durations[video]).tolist()
                events[video] = [
                    Event(round(start, 3), round(end, 3), "", round(score, 6))
                    for (start, end), score in zip(times, scores[kept].tolist(), strict=True)
                ]
            yield from self._described(clips, events) if sentences else events.items()

    def _described(self, clips: Tensor, events: EventsByVideo) -> Predictions:
        shares = [segments_of(events[video]) / self.durations[video] for video in events]
        rows = torch.repeat_interleave(torch.tensor(list(map(len, shares))))
        batch = Events(clips, rows.to(clips.device), torch.cat(shares).to(clips.device))
        words = self.model.describe(batch, Beam(self.settings.beam, self.settings.max_words))
        sentences = map(self.trained.vocabulary.decode, words)
        for video in events:
            yield video, [replace(event, sentence=next(sentences)) for event in events[video]]
