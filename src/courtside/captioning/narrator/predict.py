"""Running a trained narrator over a video of any length: its events, then their sentences."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from courtside.basketball.events import Event
from courtside.cache.labels import NONE
from courtside.cache.records import Descriptors
from courtside.captioning.narrator.batch import Batch, collate
from courtside.captioning.narrator.examples import VideoFeatures
from courtside.captioning.narrator.network import Narrator
from courtside.captioning.protocol import EventsByVideo, ModelPredictor, Predictions
from courtside.captioning.segments import mean_inside, segments_of, suppress

log = logging.getLogger(__name__)

MIN_EVENT_SECONDS = 0.4


class NarratorPredictor(ModelPredictor):
    def detect(self) -> Predictions:
        stated = self.settings.threshold
        threshold = self.trained.threshold if stated is None else stated
        for name, folder in self.folders():
            video = VideoFeatures(folder)
            proposed = propose_events(self.model, video, self.trained.overlap)
            events = [event for event in proposed if (event.score or 0) >= threshold]
            events = events_with_play(video, events, needs_ball=self.settings.needs_ball)
            yield name, self._described(video, part_neighbours(events))

    def describe(self, events: EventsByVideo) -> Predictions:
        for name, folder in self.folders():
            yield name, self._described(VideoFeatures(folder), events[name])

    @torch.inference_mode()
    def _described(self, video: VideoFeatures, events: Sequence[Event]) -> list[Event]:
        """As in training, each stretch is one paragraph."""
        described, beam, max_words = list(events), self.settings.beam, self.settings.max_words
        segments = segments_of(events)
        middles = segments.double().mean(1).clamp(0, video.duration - 1e-6)
        for start, end, origin, batch, states in _encoded_stretches(self.model, video):
            [inside] = ((start <= middles) & (middles < end)).nonzero().T
            spans = (segments[inside] - origin).to(states.device)
            contexts = mean_inside(states, batch.time, batch.lengths, spans[None])[0]
            sentences = self.model.decoder.generate(contexts, beam, max_words)
            for n, words in zip(inside.tolist(), sentences, strict=True):
                described[n] = replace(events[n], sentence=self.trained.vocabulary.decode(words))
        return described


@torch.inference_mode()
def propose_events(model: Narrator, video: VideoFeatures, overlap: float) -> list[Event]:
    """Events that hardly overlap, with confidences and no sentences yet, in time order."""
    proposals, confidences = [], []
    for start, end, origin, batch, states in _encoded_stretches(model, video):
        segments, scores = model.proposals.propose(model.proposal_features(batch, states)[0])
        segments = (segments.cpu().double() + origin).clamp(0, video.duration)
        middle = segments.mean(1)
        # Neighbouring stretches both propose near their edge, and suppression settles it.
        inside = (start - 1 <= middle) & (middle < end + 1)
        inside &= segments.diff()[:, 0] >= MIN_EVENT_SECONDS
        segments, scores = segments[inside], scores.cpu()[inside]
        kept = suppress(segments, scores, overlap)
        proposals.append(segments[kept])
        confidences.append(scores[kept])
    segments, scores = torch.cat(proposals), torch.cat(confidences)
    kept = suppress(segments, scores, overlap)
    events = [
        Event(round(start, 3), round(end, 3), "", round(score, 4))
        for (start, end), score in zip(segments[kept].tolist(), scores[kept].tolist(), strict=True)
    ]
    return sorted(events, key=lambda event: event.start)


def events_with_play(
    video: VideoFeatures, events: Sequence[Event], *, needs_ball: bool
) -> list[Event]:
    """The narrator has only met basketball, and would describe an empty court as a play too."""
    kept = []
    for event in events:
        seen = video.descriptors.read(
            Descriptors, video.descriptors.between(event.start, event.end)
        )
        with_players = np.count_nonzero(seen.slot[:, 0] != NONE)
        if with_players >= max(len(seen) / 2, 1) and (seen.ball_seen.any() or not needs_ball):
            kept.append(event)
    if len(kept) < len(events):
        log.warning(
            "%s: %d of %d events are not narrated, because no players%s are seen in them.",
            video.clips.path.parent.name,
            len(events) - len(kept),
            len(events),
            " or no ball (captions.needs_ball)" if needs_ball else "",
        )
    return kept


def part_neighbours(events: Sequence[Event]) -> list[Event]:
    """Events that run into each other meet halfway, so that one subtitle shows at a time."""
    parted = list(events)
    for n, (first, second) in enumerate(pairwise(events)):
        if second.start < first.end < second.end:
            middle = round((second.start + first.end) / 2, 3)
            if middle > parted[n].start:
                parted[n], parted[n + 1] = (
                    replace(parted[n], end=middle),
                    replace(second, start=middle),
                )
    return parted


def _encoded_stretches(
    model: Narrator, video: VideoFeatures
) -> Iterator[tuple[float, float, float, Batch, Tensor]]:
    """Each stretch's start and end, then the start, inputs and states of it with margins."""
    device = next(model.parameters()).device
    margin = model.shape.window_steps * video.clip_step
    for start, end in video.stretches():
        origin = max(start - margin, 0)
        batch = collate([video.example(origin, min(end + margin, video.duration))]).to(device)
        yield start, end, origin, batch, model.encode(batch)
