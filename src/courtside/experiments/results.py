"""One system's scores over its seeds, and whether a difference between two is more than noise."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import stats

from courtside.files import read_json


class Results:
    def __init__(self, files: Sequence[Path]) -> None:
        """A scores.json for each seed."""
        self.seeds = [read_json(path) for path in files]

    def __contains__(self, measure: str) -> bool:
        return all(measure in own["measures"] for own in self.seeds)

    def __getitem__(self, measure: str) -> np.ndarray:
        """(seeds,)"""
        return np.array([own["measures"][measure] for own in self.seeds])

    def spread(self, measure: str) -> tuple[float, float]:
        """The mean and the sample's standard deviation, which is 0 for one seed."""
        values = self[measure]
        return float(values.mean()), float(values.std(ddof=len(values) > 1))

    def resampled(self, measure: str) -> np.ndarray:
        """The mean over seeds on each resample of the test videos. All systems get the same."""
        return np.mean([own["resampled"].get(measure, [0, 0]) for own in self.seeds], 0)

    def recall_curve(self) -> tuple[np.ndarray, np.ndarray] | None:
        if "proposals.AUC" not in self:
            return None
        curves = [own["recall_curve"] for own in self.seeds]
        return tuple(
            np.mean([own[axis] for own in curves], 0)
            for axis in ("proposals_per_video", "average_recall")
        )


@dataclass(frozen=True)
class Difference:
    mean: float
    margin: float
    """Half the width of its 95% interval."""

    @property
    def verdict(self) -> str:
        if abs(self.mean) <= self.margin:
            return "within noise"
        return "held" if self.mean > 0 else "reversed"


def difference(higher: Results, lower: Results, measure: str) -> Difference:
    """Welch's interval over the seeds, widened by a paired bootstrap over the test videos."""
    count = len(higher.seeds)
    of_seeds = np.array([own.spread(measure)[1] ** 2 / count for own in (higher, lower)])
    variance = of_seeds.sum() + np.var(higher.resampled(measure) - lower.resampled(measure), ddof=1)
    freedom = variance**2 * (count - 1) / (of_seeds**2).sum() if of_seeds.any() else np.inf
    # One video resamples to itself, and would seem free of noise.
    alone = higher.seeds[0]["videos"] < 2
    margin = np.inf if alone else stats.t.ppf(0.975, freedom) * np.sqrt(variance)
    return Difference(float(higher[measure].mean() - lower[measure].mean()), float(margin))
