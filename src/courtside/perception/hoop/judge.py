"""Running the hoop judge on a steady view of a hoop. It is too small to need a GPU."""

from pathlib import Path

import numpy as np
import torch

from courtside.perception.detector.weights import CourtWeights
from courtside.perception.hoop.crops import with_motion
from courtside.perception.hoop.judge_network import HoopJudge


class Judge:
    def __init__(self, path: Path) -> None:
        self._network = CourtWeights.read(path).load("judge", HoopJudge())

    @torch.no_grad()
    def __call__(self, crops: np.ndarray) -> np.ndarray:
        """(frames, 2): the log-odds that a shot arrives, and that the ball goes in."""
        frames = torch.from_numpy(with_motion(crops))
        # The mirror image is the same shot, and a second opinion on it.
        views = [self._network(view, [len(crops)])[0][0] for view in (frames, frames.flip(2))]
        return torch.stack(views).mean(0).numpy()
