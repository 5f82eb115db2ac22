"""Scores kept as counts per video, so that videos can be resampled without scoring again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np


def ratio(sums: np.ndarray) -> float:
    return float(sums[0] / sums[1]) if sums[1] else 0.0


@dataclass(frozen=True)
class Tally:
    """(videos, counts) rows, and the function from their sum to a score between 0 and 1."""

    rows: np.ndarray
    finish: Callable[[np.ndarray], float] = ratio

    @classmethod
    def mean(cls, values: Sequence[float] | np.ndarray) -> "Tally":
        return cls(np.column_stack([values, np.ones(len(values))]))

    def percent(self, weights: np.ndarray | None = None) -> float:
        """The score, with each video counted `weights` times."""
        rows = self.rows if weights is None else self.rows * weights[:, None]
        return 100 * self.finish(rows.sum(0))

    def resampled(self, resamples: int, seed: int) -> np.ndarray:
        """Bootstrap scores. Tallies over the same videos get the same draws, so they pair up."""
        generator, videos = np.random.default_rng(seed), len(self.rows)
        draws = (generator.integers(videos, size=videos) for _ in range(resamples))
        return np.array([self.percent(np.bincount(draw, minlength=videos)) for draw in draws])


def interval(samples: np.ndarray) -> list[float]:
    """The middle 95%."""
    return np.percentile(samples, [2.5, 97.5]).tolist()
