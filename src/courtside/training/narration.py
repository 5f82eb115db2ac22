"""Running a trained narrator over a video of any length: its events, then their sentences."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from courtside.cache.labels import NONE
from courtside.cache.records import Descriptors
from courtside.captioning.batch import Batch, collate
from courtside.captioning.narrator import Narrator
from courtside.captioning.segments import mean_inside, suppress
from courtside.corpus.events import Event
from courtside.corpus.vocabulary import Vocabulary
from courtside.settings.models import CaptionSettings
from courtside.training.checkpoint import Checkpoint
from courtside.training.examples import VideoFeatures, segments_of

log = logging.getLogger(__name__)

SHORTEST_EVENT = 0.4


def narrate(
    trained: Checkpoint[Narrator], video: VideoFeatures, settings: CaptionSettings
) -> list[Event]:
    threshold = trained.threshold if settings.threshold is None else settings.threshold
    proposed = propose_events(trained.model, video, trained.overlap)
    events = [event for event in proposed if (event.score or 0) >= threshold]
    events = part_neighbours(events_with_play(video, events, needs_ball=settings.needs_ball))
    return describe_events(trained.model, trained.vocabulary, video, events, settings)


@torch.inference_mode()
def propose_events(model: Narrator, video: VideoFeatures, overlap: float) -> list[Event]:
    """Events that hardly overlap, with confidences and no sentences yet, in time order."""
    found, confidences = [], []
    for start, end, origin, batch, states in _encoded_stretches(model, video):
        segments, scores = model.proposals.propose(model.proposal_features(batch, states)[0])
        segments = (segments.cpu().double() + origin).clamp(0, video.duration)
        middle = segments.mean(1)
        # Neighbouring stretches both propose near their edge, and suppression settles it.
        own = (start - 1 <= middle) & (middle < end + 1) & (segments.diff()[:, 0] >= SHORTEST_EVENT)
        segments, scores = segments[own], scores.cpu()[own]
        kept = suppress(segments, scores, overlap)
        found.append(segments[kept])
        confidences.append(scores[kept])
    segments, scores = torch.cat(found), torch.cat(confidences)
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


@torch.inference_mode()
def describe_events(
    model: Narrator,
    vocabulary: Vocabulary,
    video: VideoFeatures,
    events: Sequence[Event],
    settings: CaptionSettings,
) -> list[Event]:
    """The same events with sentences. As in training, each stretch is one paragraph."""
    described = []
    for start, end, origin, batch, states in _encoded_stretches(model, video):
        own = [e for e in events if start <= (e.start + e.end) / 2 < end]
        segments = (segments_of(own) - origin).to(states.device)
        contexts = mean_inside(states, batch.time, batch.lengths, segments[None])[0]
        sentences = model.decoder.generate(contexts, settings.beam, settings.max_words)
        described += [
            replace(e, sentence=vocabulary.decode(s)) for e, s in zip(own, sentences, strict=True)
        ]
    return described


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
