"""How much events overlap in time, and the precision and recall that follow."""

from collections.abc import Sequence

import numpy as np

from courtside.basketball.events import Event

THRESHOLDS = (0.3, 0.5, 0.7, 0.9)


def spans(events: Sequence[Event]) -> np.ndarray:
    """(events, 2) starts and ends."""
    return np.array([(event.start, event.end) for event in events], dtype=float).reshape(-1, 2)


def tiou(first: Sequence[Event], second: Sequence[Event], padding: float = 0.0) -> np.ndarray:
    """(first, second) temporal intersection over union, with `padding` added to the union.

    An event with no length, or one that runs backwards, overlaps nothing.
    """
    (start, end), (other_start, other_end) = spans(first).T[:, :, None], spans(second).T
    shared = np.minimum(end, other_end) - np.maximum(start, other_start)
    union = (end - start) + (other_end - other_start) - shared + padding
    return np.divide(shared, union, out=np.zeros_like(shared), where=shared > 0)


def protocol_tiou(predicted: Sequence[Event], true: Sequence[Event]) -> np.ndarray:
    """The dense protocols' tIoU. Its padding puts an exact tie just under the threshold."""
    return tiou(predicted, true, padding=1e-8)


def precision_recall(predicted: Sequence[Event], files: Sequence[Sequence[Event]]) -> np.ndarray:
    """(2, thresholds) precision and recall of one video, each against its best reference file."""
    best = np.zeros((2, len(THRESHOLDS)))
    for true in files:
        if predicted and true:
            overlaps = protocol_tiou(predicted, true)
            shares = [(overlaps.max(axis)[:, None] > THRESHOLDS).mean(0) for axis in (1, 0)]
            best = np.maximum(best, shares)
    return best
