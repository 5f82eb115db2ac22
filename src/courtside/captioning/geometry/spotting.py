"""From the narrator's reading of each sample to events."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks
from torch import Tensor

from courtside.captioning.geometry.batch import FAMILIES, OUTCOMES
from courtside.captioning.geometry.narrator import Reading
from courtside.corpus.actions import SHOTS, Action, Facts

FAINTEST = 0.05
APART = {Action.PASS: 0.7, Action.DRIBBLE: 1.3}
"""The least seconds between the middles of two events of a family. For the others it is 1.2."""
SURE = 0.75
"""Below this probability, the kind of shot or its outcome is left unsaid."""


@dataclass(frozen=True)
class Spot:
    sample: int
    middle: float
    length: float
    score: float
    facts: Facts

    @property
    def start(self) -> float:
        return self.middle - self.length / 2

    @property
    def end(self) -> float:
        return self.middle + self.length / 2

    @property
    def family(self) -> Action | None:
        return self.facts.action and self.facts.action.family

    def samples(self, fps: float, part: tuple[float, float] = (0, 1)) -> slice:
        """Of the event, or of a part that is given in shares of it."""
        first, last = (round((self.start + share * self.length) * fps) for share in part)
        return slice(max(first, 0), max(last + 1, 1))


def spot_events(reading: Reading, fps: float) -> list[Spot]:
    """The reading is of one camera shot, with no batch axis. Events come in time order."""
    heat, shift, length = (
        _array(v) for v in (reading.heat.sigmoid(), reading.shift, reading.length)
    )
    smooth, spots = gaussian_filter1d(heat, 0.1 * fps, axis=0, mode="nearest"), []
    for number, family in enumerate(FAMILIES):
        apart = APART.get(family, 1.2) * fps if family else fps
        for peak in find_peaks(np.pad(smooth[:, number], 1), FAINTEST, distance=apart)[0] - 1:
            near = around(peak, len(heat))
            weights = heat[near, number] / heat[near, number].sum()
            middle = float(weights @ (near / fps + shift[near, number]))
            seconds = float(np.exp(weights @ length[near, number]))
            facts = facts_at(reading, near, family)
            spots.append(Spot(int(peak), middle, seconds, float(smooth[peak, number]), facts))
    return sorted(spots, key=lambda spot: spot.middle)


def around(sample: int, samples: int) -> np.ndarray:
    """The samples whose readings of an event are averaged."""
    return np.arange(max(sample - 2, 0), min(sample + 3, samples))


def facts_at(reading: Reading, samples: np.ndarray, family: Action | None) -> Facts:
    if family is not Action.SHOT:
        return Facts(family)
    kind, outcome = (
        _array(v[samples].softmax(-1).mean(0)) for v in (reading.kind, reading.outcome)
    )
    return Facts(
        SHOTS[kind.argmax()] if kind.max() >= SURE else family,
        OUTCOMES[outcome.argmax()] if outcome.max() >= SURE else None,
    )


def _array(values: Tensor) -> np.ndarray:
    return values.to("cpu", torch.float64).numpy()
