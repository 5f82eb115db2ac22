"""SODA_c (Fujita et al., 2020): how well a video's captions tell its story, once and in order."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from courtside.basketball.events import Event
from courtside.metrics.inputs import Video
from courtside.metrics.meteor import Meteor
from courtside.metrics.overlap import protocol_tiou
from courtside.metrics.tally import Tally, ratio

FIGURES = ("f1", "precision", "recall")


def best_ordered_sum(gains: Sequence[Sequence[float]]) -> float:
    """The largest sum over a one-to-one matching of rows to columns that keeps both orders."""
    best = [0.0] * (len(gains[0]) + 1)
    for row in gains:
        choices = (max(best[j + 1], best[j] + gain) for j, gain in enumerate(row))
        best = list(accumulate(choices, max, initial=0.0))
    return best[-1]


def soda_figures(videos: Sequence[Video], meteor: Meteor) -> np.ndarray:
    """(videos, 2 + files, 4) figures of tokenized videos: merged, best, then each file alone."""
    overlaps, pairs = [], []
    for video in videos:
        predicted = sorted(video.predicted, key=lambda event: event.start)
        true = list(chain(*video.files))
        overlaps.append(protocol_tiou(predicted, true).T)
        cells = np.argwhere(overlaps[-1]).tolist()
        # The published scorer hands METEOR the reference as its candidate.
        pairs.append([(true[i].sentence, predicted[j].sentence) for i, j in cells])
    compared = meteor.compare(chain(*pairs))
    for gains, video_pairs in zip(overlaps, pairs, strict=True):
        gains[gains > 0] *= [compared[pair].score for pair in video_pairs]
    return np.array([_forms(g, video.files) for g, video in zip(overlaps, videos, strict=True)])


def _forms(gains: np.ndarray, files: Sequence[Sequence[Event]]) -> list[list[float]]:
    true, table = list(chain(*files)), gains.tolist()

    def in_time_order(rows: Iterable[int]) -> list[float]:
        return _figures([table[row] for row in sorted(rows, key=lambda row: true[row].start)])

    rows = [range(*ends) for ends in pairwise(accumulate(map(len, files), initial=0))]
    # The published figures for the best file follow only if its events stay in the file's order.
    in_file_order = (_figures(table[file.start : file.stop]) for file in rows)
    best = max(in_file_order, key=lambda figures: (figures[0], figures[3]))
    return [in_time_order(range(len(true))), best, *map(in_time_order, rows)]


def _figures(gains: Sequence[Sequence[float]]) -> list[float]:
    """F1, precision, recall and a count of 1, from (true, predicted) gains; all 0 with none."""
    if not gains or not gains[0]:
        return [0.0] * 4
    total, true, predicted = best_ordered_sum(gains), len(gains), len(gains[0])
    return [2 * total / (predicted + true), total / predicted, total / true, 1.0]


def soda_tallies(figures: np.ndarray, figure: str = "f1") -> Mapping[str, Tally]:
    """The three forms, from the (videos, 2 + files, 4) result of `soda_figures`."""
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
