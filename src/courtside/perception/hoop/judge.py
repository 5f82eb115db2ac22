"""Running the hoop judge on a steady view of a hoop. It is too small to need a GPU."""

from pathlib import Path

import numpy as np
import torch
from scipy.ndimage import maximum_filter1d
from scipy.special import logsumexp

from courtside.cache.timeline import runs
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.hoop.crops import FPS, moved, with_motion
from courtside.perception.hoop.judge_network import HoopJudge

RING_ERRORS = ((-2, 0, 1), (2, 0, 1), (0, -2, 1), (0, 2, 1), (0, 0, 0.85), (0, 0, 1.18))
"""How far off a found ring may be: across and down in a crop's pixels, and in scale."""
MIN_ARRIVAL_ODDS, SURE_BASKET_ODDS = 0.0, 2.0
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
        odds = self._odds(crops)
        arrival, basket = odds.T
        is_sure = maximum_filter1d(basket > SURE_BASKET_ODDS, 2 * VISIT_FRAMES + 1)
        in_doubt = maximum_filter1d((arrival > MIN_ARRIVAL_ODDS) & ~is_sure, 2 * VISIT_FRAMES + 1)
        for visit in runs(in_doubt):
            if in_doubt[visit.start]:
                others = (self._odds(moved(crops[visit], *error)) for error in RING_ERRORS)
                baskets = np.stack([odds[visit], *others])[..., 1]
                odds[visit, 1] = logsumexp(baskets, 0, 1 / len(baskets))
        return odds

    @torch.no_grad()
    def _odds(self, crops: np.ndarray) -> np.ndarray:
        frames = torch.from_numpy(with_motion(crops))
        # The mirror image is the same shot, and a second opinion on it.
        views = [self._network(view, [len(crops)])[0][0] for view in (frames, frames.flip(2))]
        return torch.stack(views).mean(0).numpy()
