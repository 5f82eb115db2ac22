"""What can be scored without seeing the video: the same events, in shares of it, for every one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import torch

from courtside.basketball.events import Event
from courtside.captioning.protocol import Annotations, EventsByVideo, Predictions, Predictor
from courtside.captioning.segments import segments_of, temporal_iou
from courtside.corpus.annotations import Annotation
from courtside.metrics.meteor import Meteor
from courtside.metrics.soda import best_ordered_sum

GRID = 20
"""Edges of events lie on so many equal steps of a video."""
SENTENCE_VIDEOS, PROPOSAL_EVENTS = 300, 2000
"""Both searches compare all with all, so they see a sample of the training split."""
FIRST_REFERENCES, FINALISTS = 40, 30


class BlindPredictor(Predictor):
    """Of the videos, it knows only their lengths."""

    ranks = True

    def __init__(self, train: Annotations, durations: Mapping[str, float], seed: int) -> None:
        self._train, self._seed = train, seed
        self._test = {video: Annotation((), length) for video, length in durations.items()}
        with Meteor() as meteor:
            self._captions = blind_captions(train, self._test, meteor, seed)

    def describe(self, events: EventsByVideo) -> Predictions:
        for video, [first, *_] in self._captions.items():
            yield video, [replace(event, sentence=first.sentence) for event in events[video]]

    def detect(self) -> Predictions:
        yield from self._captions.items()

    def rank(self, top: int, overlap: float, *, sentences: bool) -> Predictions:
        if sentences:
            return self.detect()
        return iter(blind_proposals(self._train, self._test, self._seed, top).items())


def blind_captions(
    train: Annotations, test: Annotations, meteor: Meteor, seed: int = 0
) -> dict[str, list[Event]]:
    """The training sentence and the schedule with the best SODA_c in training."""
    random = Random(seed)
    known = _sample([video for video in train.values() if video.events], SENTENCE_VIDEOS, random)
    true = [event.sentence for video in known for event in video.events]

    def best(candidates: Sequence[str], references: Sequence[str]) -> list[str]:
        # SODA hands METEOR the true sentence as its candidate.
        return sorted(
            candidates, key=lambda s: -sum(meteor.scores(references, [s] * len(references)))
        )

    meteor.expect(meteor.tokenize(true).values())
    finalists = best(sorted(set(true)), _sample(true, FIRST_REFERENCES, random))[:FINALISTS]
    sentence = best(finalists, true)[0]
    meteor_of = dict(zip(true, meteor.scores(true, [sentence] * len(true)), strict=True))
    videos = [
        (_shares(video), torch.tensor([[meteor_of[event.sentence]] for event in video.events]))
        for video in known
    ]

    def soda(edges: Sequence[int]) -> float:
        schedule = torch.tensor(list(pairwise(edges))) / GRID
        gains = ((temporal_iou(shares, schedule) * meteors).tolist() for shares, meteors in videos)
        return sum(2 * best_ordered_sum(table) / (len(table) + len(schedule)) for table in gains)

    def improved(edges: list[int]) -> list[int]:
        """Move one edge by one step for as long as that helps."""
        moves = (
            [*edges[:n], edges[n] + d, *edges[n + 1 :]] for n in range(len(edges)) for d in (-1, 1)
        )
        valid = (m for m in moves if m[0] >= 0 and m[-1] <= GRID and len(set(m)) == len(m))
        best = max([edges, *valid], key=soda)
        return edges if best is edges else improved(best)

    even = (np.linspace(0, GRID, count + 1).round().astype(int).tolist() for count in range(1, 7))
    edges = max(map(improved, even), key=soda)
    return _for_all(test, [Event(a / GRID, b / GRID, sentence) for a, b in pairwise(edges)])


def blind_proposals(
    train: Annotations, test: Annotations, seed: int = 0, count: int = 100
) -> dict[str, list[Event]]:
    """Each next one is the training event that adds most to the average recall in training."""
    true = torch.cat([_shares(video) for video in train.values() if video.events])
    true = true[_sample(list(range(len(true))), PROPOSAL_EVENTS, Random(seed))]
    recall = (temporal_iou(true, true)[..., None] >= torch.linspace(0.5, 0.95, 10)).sum(-1)
    reached, events = torch.zeros(len(true), dtype=torch.long), []
    for place in range(count):
        best = recall.maximum(reached).sum(1).argmax()
        reached = reached.maximum(recall[best])
        start, end = true[best].tolist()
        events.append(Event(start, end, "", 1 - place / count))
    return _for_all(test, events)


def _sample(items: list, most: int, random: Random) -> list:
    return random.sample(items, most) if len(items) > most else items


def _shares(annotation: Annotation) -> torch.Tensor:
    return segments_of(annotation.events) / (annotation.duration or 1)


def _for_all(videos: Annotations, events: Sequence[Event]) -> dict[str, list[Event]]:
    lengths = {video: annotation.duration or 0.0 for video, annotation in videos.items()}
    return {
        video: [Event(e.start * length, e.end * length, e.sentence, e.score) for e in events]
        for video, length in lengths.items()
    }
