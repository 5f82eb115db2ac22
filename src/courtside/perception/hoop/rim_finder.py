"""Candidates for rims, in one picture."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from courtside.cache.records import RimCandidates
from courtside.perception.detector.ball_places import read_places
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.features.maps import whole_cells
from courtside.perception.inference.probes import probes
from courtside.perception.inference.runtime import load_network
from courtside.settings.section import Compute
from courtside.weights.catalog import RESNET18

if TYPE_CHECKING:
    from torch import nn

CANDIDATES, MIN_CONFIDENCE = 6, 0.05
TYPICAL_RIM_PIXELS, COARSE_STRIDE = 30, 16
NOT_LOOKED = RimCandidates(np.array(False), np.zeros((CANDIDATES, 3)), np.zeros(CANDIDATES))


class RimFinder:
    def __init__(self, path: Path, compute: Compute) -> None:
        backbone, weights = RESNET18.checked(), CourtWeights.read(path)

        def make_module() -> "nn.Module":
            from courtside.perception.hoop.rim_network import RimNetwork

            return RimNetwork(backbone, weights)

        self._network = load_network("rims", make_module, [backbone, path], compute, probes())

    def __str__(self) -> str:
        return str(self._network)

    def __call__(self, picture: np.ndarray) -> RimCandidates:
        pixels = whole_cells(picture, COARSE_STRIDE, max(picture.shape))
        heat, offsets = self._network(pixels)
        places = read_places(heat, offsets, CANDIDATES, TYPICAL_RIM_PIXELS)
        height, width = pixels.shape[:2]
        rings = np.column_stack([places.centres, places.diameters]) / [width, height, width]
        table = np.column_stack([rings, places.scores])[places.scores >= MIN_CONFIDENCE]
        table = np.pad(table, ((0, CANDIDATES - len(table)), (0, 0)))
        return RimCandidates(np.array(True), table[:, :3], table[:, 3])
