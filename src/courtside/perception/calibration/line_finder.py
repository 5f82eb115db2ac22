"""Each court's fit to one picture."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from courtside.basketball.court import COURTS
from courtside.perception.calibration.fitting import Fit, fit_court, read_marks
from courtside.perception.calibration.maps import HEIGHT, WIDTH, CourtMaps
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.inference.probes import probes
from courtside.perception.inference.runtime import load_network
from courtside.settings.section import Compute
from courtside.video.picture import stretched

if TYPE_CHECKING:
    from torch import nn


class LineFinder:
    def __init__(self, path: Path, compute: Compute) -> None:
        weights = CourtWeights.read(path)

        def make_module() -> "nn.Module":
            from courtside.perception.calibration.network import LineNetwork

            return weights.load("lines", LineNetwork())

        # The network is cheap, and its places need every bit.
        exact = compute.model_copy(update={"precision": "fp32"})
        self._network = load_network("lines", make_module, [path], exact, probes(WIDTH, HEIGHT))

    def __str__(self) -> str:
        return str(self._network)

    def maps(self, picture: np.ndarray) -> CourtMaps:
        coarse, lines = self._network(stretched(picture, (WIDTH, HEIGHT)))
        return CourtMaps(coarse[:2].transpose(1, 2, 0), expit(coarse[2]), expit(lines))

    def __call__(self, picture: np.ndarray) -> list[Fit]:
        """In the order of `COURTS`."""
        marks = read_marks(maps := self.maps(picture))
        return [fit_court(maps, *marks, court) for court in COURTS.values()]
