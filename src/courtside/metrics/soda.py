"""SODA_c (Fujita et al., 2020): how well a video's captions tell its story, once and in order."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from courtside.corpus.events import Event
from courtside.metrics.meteor import Meteor
from courtside.metrics.overlap import protocol_tiou
from courtside.metrics.tally import Tally, ratio

FIGURES = ("f1", "precision", "recall")


def best_ordered_sum(gains: np.ndarray) -> float:
    """The largest sum over a one-to-one matching of rows to columns that keeps both orders."""
    best = np.zeros(gains.shape[1] + 1)
    for row in gains:
        best[1:] = np.maximum.accumulate(np.maximum(best[1:], best[:-1] + row))
    return float(best[-1])


def _figures(predicted: Sequence[Event], true: Sequence[Event], meteor: Meteor) -> list[float]:
    """F1, precision, recall and a count of 1; all 0 where either list is empty."""
    if not predicted or not true:
        return [0, 0, 0, 0]
    predicted, true = (sorted(events, key=lambda e: e.start) for events in (predicted, true))
    gains = protocol_tiou(predicted, true).T
    cells = gains.nonzero()
    # The published scorer hands METEOR the reference as its candidate.
    pairs = [(true[i].sentence, predicted[j].sentence) for i, j in zip(*cells, strict=True)]
    compared = meteor.compare(pairs)
    gains[cells] *= [compared[pair].score for pair in pairs]
    total = best_ordered_sum(gains)
    return [2 * total / (len(predicted) + len(true)), total / len(predicted), total / len(true), 1]


def video_soda(
    predicted: Sequence[Event], files: Sequence[Sequence[Event]], meteor: Meteor
) -> np.ndarray:
    """(2 + files, 4) figures of one video's tokenized events: merged, best, then each file."""
    each = [_figures(predicted, true, meteor) for true in files]
    merged = _figures(predicted, list(chain(*files)), meteor) if len(files) > 1 else each[0]
    best = max(each, key=lambda figures: (figures[0], figures[3]))
    return np.array([merged, best, *each], dtype=float)


def soda_tallies(figures: np.ndarray, figure: str = "f1") -> Mapping[str, Tally]:
    """The three forms, from the (videos, 2 + files, 4) stack of `video_soda`."""
    columns = figures[:, :, [FIGURES.index(figure), 3]]
    return {
        "merged": Tally(columns[:, 0]),
        "best": Tally(columns[:, 1]),
        "mean": Tally(columns[:, 2:].reshape(len(columns), -1), _mean_of_files),
    }


def _mean_of_files(sums: np.ndarray) -> float:
    scores = [ratio(pair) for pair in sums.reshape(-1, 2) if pair[1]]
    return float(np.mean(scores)) if scores else 0.0


def soda_details(figures: np.ndarray) -> dict[str, object]:
    """Precision, recall and F1 in percent for every form, and for each reference file alone."""

    def describe(column: np.ndarray) -> dict[str, float]:
        *sums, videos = column.sum(0).tolist()
        means = {name: 100 * s / max(videos, 1) for name, s in zip(FIGURES, sums, strict=True)}
        return means | {"videos_scored": int(videos)}

    merged, best, *files = map(describe, figures.swapaxes(0, 1))
    mean = {figure: soda_tallies(figures, figure)["mean"].percent() for figure in FIGURES}
    return {"merged": merged, "best": best, "mean": merged | mean, "files": files}
