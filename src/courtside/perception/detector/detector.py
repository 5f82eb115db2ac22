"""The court detector: boxes and the map from one network, and a closer look for the ball."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from courtside.perception.detector.ball_finder import BallFinder
from courtside.perception.detector.boxes import in_fractions, joined
from courtside.perception.detector.change import with_change
from courtside.perception.detector.decoding import read_grid
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.features.maps import whole_cells
from courtside.perception.inference.probes import probes
from courtside.perception.inference.runtime import load_network
from courtside.perception.interfaces import Boxes
from courtside.settings.perception import SegmentSettings
from courtside.settings.section import Compute
from courtside.video.picture import resized
from courtside.weights.catalog import RESNET18

if TYPE_CHECKING:
    from torch import nn

BACKBONE_STRIDE = 32
PROBE_SIZE = 576, 320


class CourtDetector:
    def __init__(self, head: Path, settings: SegmentSettings, compute: Compute) -> None:
        backbone, weights = RESNET18.checked(), CourtWeights.read(head)

        def make_module() -> "nn.Module":
            from courtside.perception.detector.network import CourtNetwork

            return CourtNetwork(backbone, weights)

        examples = probes(*PROBE_SIZE)
        self._network = load_network("court", make_module, [backbone, head], compute, examples)
        self._find_balls, self._settings = BallFinder(weights, compute), settings
        self._people_size = min(settings.people_size, settings.size)
        self.batch_size = 1 if self._network.batch_size == 1 else settings.batch_size

    def __str__(self) -> str:
        return f"court, {self._network}"

    def detect(
        self, pictures: Sequence[np.ndarray], changes: Sequence[np.ndarray | None] = ()
    ) -> list[Boxes]:
        results, remaining = list[Boxes](), iter(changes)
        for _, alike in groupby(pictures, np.shape):
            sized = [resized(picture, self._settings.size) for picture in alike]
            balls = self.find_balls(sized, [next(remaining, None) for _ in sized])
            results += map(joined, self._find_people(sized), balls)
        return results

    def _find_people(self, pictures: Sequence[np.ndarray]) -> list[Boxes]:
        """And rims and the map, in pictures of one size."""
        small = [whole_cells(picture, BACKBONE_STRIDE, self._people_size) for picture in pictures]
        return [
            in_fractions(
                replace(
                    read_grid(heat, offsets, self._settings.least_score),
                    class_map=classes.transpose(1, 2, 0),
                ),
                *small[0].shape[1::-1],
            )
            for heat, offsets, classes in self._network.each(small)
        ]

    def find_balls(
        self,
        pictures: Sequence[np.ndarray],
        changes: Sequence[np.ndarray | None],
        windows: Sequence[np.ndarray] = (),
    ) -> list[Boxes]:
        """In pictures of one size, or in these boxes of them."""
        found = self._find_balls(list(map(with_change, pictures, changes)), windows)
        return [in_fractions(boxes, *pictures[0].shape[1::-1]) for boxes in found]
