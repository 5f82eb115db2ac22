"""Average recall against the average number of proposals (AR-AN), and the area under it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from courtside.basketball.events import Event
from courtside.metrics.overlap import tiou
from courtside.metrics.tally import Tally

_THRESHOLDS = np.linspace(0.5, 0.95, 10)
_STEPS = 100


@dataclass(frozen=True)
class RecallCurve:
    proposals_per_video: np.ndarray
    average_recall: np.ndarray
    auc: Tally


def recall_curve(
    predicted: Sequence[Sequence[Event]], true: Sequence[Sequence[Event]], budget: int = 100
) -> RecallCurve:
    """Both lists have one entry per video. `budget` is the average number of proposals allowed.

    Every video keeps the same top share of its proposals. Equal scores keep the file's order.
    """
    videos, counts = len(true), np.array([len(events) for events in predicted])
    share = budget * float(videos) / max(counts.sum(), 1)
    kept = np.minimum((counts * share).astype(int), counts)
    total = max(kept.sum(), 1)
    # The order of these operations decides how counts round, and so the published figures.
    steps = np.arange(1, _STEPS + 1) / float(_STEPS) * (budget * float(videos) / total)
    proposals_per_video = steps * (float(total) / videos)

    recalled = np.zeros((videos, _STEPS))
    for row, proposals, events, keep in zip(recalled, predicted, true, kept, strict=True):
        ranked = sorted(proposals, key=lambda event: -(event.score or 0))[:keep]
        best_so_far = np.maximum.accumulate(tiou(ranked, events), axis=0)
        hits = (best_so_far[:, :, None] >= _THRESHOLDS).mean(2).sum(1)
        row[:] = np.append(0, hits)[np.minimum((keep * steps).astype(int), keep)]

    event_counts = np.array([len(events) for events in true])
    areas = np.trapezoid(recalled, proposals_per_video) / proposals_per_video[-1]
    return RecallCurve(
        proposals_per_video,
        recalled.sum(0) / event_counts.sum(),
        Tally(np.column_stack([areas, event_counts])),
    )
