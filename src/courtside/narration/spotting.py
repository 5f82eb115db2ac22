"""From the narrator's reading of each sample to events."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks
from torch import Tensor

from courtside.basketball.actions import SHOTS, Action, Outcome
from courtside.narration.batch import FAMILIES, OUTCOMES
from courtside.narration.calibration import Evidence, Fact, log_odds
from courtside.narration.network import Reading

MIN_PEAK, MIN_PLATEAU = 0.05, 0.5
MIN_GAP_SECONDS = {Action.PASS: 0.7, Action.DRIBBLE: 1.3}
"""Between the middles of two events of a family. For the others it is 1.2."""


@dataclass(frozen=True)
class Spot:
    sample: int
    middle: float
    length: float
    score: float
    action: Action | None
    """For a shot, its likeliest kind."""
    evidence: Evidence
    arrives: bool = False
    """Whether the ball was surely seen to reach the hoop."""

    @property
    def start(self) -> float:
        return self.middle - self.length / 2

    @property
    def end(self) -> float:
        return self.middle + self.length / 2

    @property
    def family(self) -> Action | None:
        return self.action and self.action.family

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
        apart = MIN_GAP_SECONDS.get(family, 1.2) * fps if family else fps
        peaks = find_peaks(np.pad(smooth[:, number], 1), MIN_PEAK, distance=apart)[0] - 1
        if family is Action.DRIBBLE:
            peaks = _along_plateaus(peaks, smooth[:, number], apart)
        for peak in peaks:
            near = _around(peak, len(heat))
            weights = heat[near, number] / heat[near, number].sum()
            middle = float(weights @ (near / fps + shift[near, number]))
            seconds = float(np.exp(weights @ length[near, number]))
            score = float(smooth[peak, number])
            facts = _facts_at(reading, near, family, score)
            spots.append(Spot(int(peak), middle, seconds, score, *facts))
    return sorted(spots, key=lambda spot: spot.middle)


def spot_at(
    reading: Reading, sample: int, length: float, fps: float, family: Action | None = None
) -> Spot:
    """An event of this family, or else the likeliest, with its middle at this sample."""
    near = _around(sample, len(reading.heat))
    heat = _array(reading.heat[near].sigmoid().mean(0))
    number = FAMILIES.index(family) if family else int(heat.argmax())
    score = float(heat[number])
    return Spot(
        sample, sample / fps, length, score, *_facts_at(reading, near, FAMILIES[number], score)
    )


def separate(spots: list[Spot], seconds: float) -> list[Spot]:
    """Events shrink until one subtitle shows at a time. Of two too near for that, one is kept:
    a shot that reached the hoop, or else the surer."""
    kept: list[Spot] = []
    edge = min(0.2, seconds / 2)
    for spot in sorted(spots, key=lambda spot: (not spot.arrives, -spot.score)):
        middle = min(max(spot.middle, edge), seconds - edge)
        if all(abs(middle - k.middle) >= 0.5 and not _is_in_flight(spot, k) for k in kept):
            kept.append(replace(spot, middle=middle))
    kept.sort(key=lambda spot: spot.middle)
    middles, halves = np.array([(s.middle, s.length / 2) for s in kept]).reshape(-1, 2).T
    room = np.diff(middles) / (halves[1:] + halves[:-1])
    shrunk = halves * np.minimum(np.append(room, 1), np.append(1, room)).clip(max=1)
    lengths = 2 * np.minimum(shrunk, np.minimum(middles, seconds - middles))
    return [replace(spot, length=float(n)) for spot, n in zip(kept, lengths, strict=True)]


def _is_in_flight(spot: Spot, shot: Spot) -> bool:
    """Nobody passes or dribbles a ball that is at the hoop."""
    is_handled = spot.action in (Action.PASS, Action.DRIBBLE)
    return is_handled and shot.arrives and shot.middle < spot.middle < shot.end


def _along_plateaus(peaks: np.ndarray, heat: np.ndarray, apart: float) -> np.ndarray:
    """And more samples where the heat stays high, as it does all through a dribble."""
    taken = np.zeros(len(heat), bool)
    taken[peaks] = True
    for sample in np.argsort(-heat, kind="stable")[: (heat > MIN_PLATEAU).sum()]:
        if not taken[max(sample - round(apart) + 1, 0) : sample + round(apart)].any():
            taken[sample] = True
    return np.flatnonzero(taken)


def _around(sample: int, samples: int) -> np.ndarray:
    """The samples whose readings of an event are averaged."""
    return np.arange(max(sample - 2, 0), min(sample + 3, samples))


def _facts_at(
    reading: Reading, samples: np.ndarray, family: Action | None, score: float
) -> tuple[Action | None, Evidence]:
    if family is not Action.SHOT:
        return family, {
            Fact.DRIBBLE if family is Action.DRIBBLE else Fact.OTHER_PLAY: (log_odds(score),)
        }
    kind, outcome = (
        _array(v[samples].softmax(-1).mean(0)) for v in (reading.kind, reading.outcome)
    )
    made = outcome[OUTCOMES.index(Outcome.MADE)]
    return SHOTS[kind.argmax()], {
        Fact.KIND: (log_odds(kind.max()), 0),
        Fact.PATH_BASKET: (log_odds(made),),
    }


def _array(values: Tensor) -> np.ndarray:
    # MPS has no float64, so the copy comes before the cast.
    return values.cpu().double().numpy()
