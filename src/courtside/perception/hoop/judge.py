"""Running the hoop judge on a steady view of a hoop. It is too small to need a GPU."""

from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import maximum_filter1d
from scipy.special import logsumexp

from courtside.cache.timeline import runs
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.hoop.crops import FPS, has_changed, moved, with_motion
from courtside.perception.hoop.judge_network import HoopJudge

RING_ERRORS = ((-2, 0, 1), (2, 0, 1), (0, -2, 1), (0, 2, 1), (0, 0, 0.85), (0, 0, 1.18))
"""How far off a found ring may be: across and down in a crop's pixels, and in scale."""
MIN_ARRIVAL_ODDS, SURE_BASKET_ODDS = 0.0, 2.0
QUIET_ODDS = -3.5
"""Below this, nothing happens that a second opinion could make a visit of."""
STILL_ODDS = -8.0
"""Where nothing moves, as from a tripod between shots, the network is not asked."""
VISIT_FRAMES = round(1.3 * FPS)
"""On each side of an arrival."""


class Judge:
    def __init__(self, path: Path) -> None:
        self._network = CourtWeights.read(path).load("judge", HoopJudge())

    def __call__(self, crops: np.ndarray) -> np.ndarray:
        """(frames, 2): the log-odds that a shot arrives, and that the ball goes in.

        A ring that is a little off makes a basket look like a miss, but seldom the reverse. So
        after an arrival with no sure basket, the odds are the mean over the ring's likely places.
        """
        odds = np.full((len(crops), 2), STILL_ODDS)
        for stretch in _visits(has_changed(crops)):
            odds[stretch] = self._odds(crops[stretch])
        arrival, basket = odds.T
        is_sure = maximum_filter1d(basket > SURE_BASKET_ODDS, 2 * VISIT_FRAMES + 1)
        for visit in _visits((arrival > MIN_ARRIVAL_ODDS) & ~is_sure):
            others = (self._odds(moved(crops[visit], *error)) for error in RING_ERRORS)
            baskets = np.stack([odds[visit], *others])[..., 1]
            odds[visit, 1] = logsumexp(baskets, 0, 1 / len(baskets))
        return odds

    def _odds(self, crops: np.ndarray) -> np.ndarray:
        odds = self._read(frames := torch.from_numpy(with_motion(crops)))
        # The mirror image is the same shot, and a second opinion on it.
        for visit in _visits(odds.max(1) > QUIET_ODDS):
            odds[visit] = (odds[visit] + self._read(frames[visit].flip(2))) / 2
        return odds

    @torch.no_grad()
    def _read(self, frames: torch.Tensor) -> np.ndarray:
        return self._network(frames, [len(frames)])[0][0].numpy()


def _visits(is_marked: np.ndarray) -> list[slice]:
    """The stretches round the marked frames."""
    is_near = maximum_filter1d(is_marked, 2 * VISIT_FRAMES + 1)
    return [run for run in runs(is_near) if is_near[run.start]]
