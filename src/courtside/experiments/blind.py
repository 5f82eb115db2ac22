"""What can be scored without seeing the video: the same events, in shares of it, for every one."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from random import Random

import numpy as np
import torch

from courtside.captioning.segments import temporal_iou
from courtside.corpus.annotations import Annotation
from courtside.corpus.events import Event
from courtside.metrics.meteor import Meteor
from courtside.metrics.soda import best_ordered_sum

Annotations = Mapping[str, Annotation]
GRID = 20
SENTENCE_VIDEOS, PROPOSAL_EVENTS = 300, 2000
"""Both searches compare all with all, so they see a sample of the training split."""
FIRST_JUDGES, FINALISTS = 40, 30


def blind_captions(
    train: Annotations, test: Annotations, meteor: Meteor, seed: int = 0
) -> dict[str, list[Event]]:
    """The training sentence and the schedule with the best SODA_c in training."""
    random = Random(seed)
    known = _some([own for own in train.values() if own.events], SENTENCE_VIDEOS, random)
    true = [event.sentence for own in known for event in own.events]

    def best(candidates: Sequence[str], judges: Sequence[str]) -> list[str]:
        # SODA hands METEOR the true sentence as its candidate.
        return sorted(candidates, key=lambda own: -sum(meteor.scores(judges, [own] * len(judges))))

    meteor.expect(meteor.tokenize(true).values())
    finalists = best(sorted(set(true)), _some(true, FIRST_JUDGES, random))[:FINALISTS]
    sentence = best(finalists, true)[0]
    worth = dict(zip(true, meteor.scores(true, [sentence] * len(true)), strict=True))
    videos = [
        (_shares(own), torch.tensor([[worth[event.sentence]] for event in own.events]))
        for own in known
    ]

    def soda(edges: Sequence[int]) -> float:
        schedule = torch.tensor(list(pairwise(edges))) / GRID
        gains = ((temporal_iou(shares, schedule) * own).tolist() for shares, own in videos)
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
    true = torch.cat([_shares(own) for own in train.values() if own.events])
    true = true[_some(list(range(len(true))), PROPOSAL_EVENTS, Random(seed))]
    recall = (temporal_iou(true, true)[..., None] >= torch.linspace(0.5, 0.95, 10)).sum(-1)
    reached, events = torch.zeros(len(true), dtype=torch.long), []
    for place in range(count):
        best = recall.maximum(reached).sum(1).argmax()
        reached = reached.maximum(recall[best])
        start, end = true[best].tolist()
        events.append(Event(start, end, "", 1 - place / count))
    return _for_all(test, events)


def _some(items: list, most: int, random: Random) -> list:
    return random.sample(items, most) if len(items) > most else items


def _shares(annotation: Annotation) -> torch.Tensor:
    return torch.tensor([[e.start, e.end] for e in annotation.events]) / (annotation.duration or 1)


def _for_all(videos: Annotations, events: Sequence[Event]) -> dict[str, list[Event]]:
    lengths = {video: own.duration or 0.0 for video, own in videos.items()}
    return {
        video: [Event(e.start * length, e.end * length, e.sentence, e.score) for e in events]
        for video, length in lengths.items()
    }
