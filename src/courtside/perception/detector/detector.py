"""The court detector: boxes and the map from one network, and a closer look for the ball."""

import math
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from courtside.cache.labels import MapClass
from courtside.perception.detector.ball_finder import BallFinder
from courtside.perception.detector.boxes import in_fractions, joined
from courtside.perception.detector.change import with_change
from courtside.perception.detector.decoding import read_grid
from courtside.perception.detector.distance import DISTANT_PEOPLE_SIZE, Band
from courtside.perception.detector.grid import STRIDE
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
BAND_STEP = 64
"""Each new height costs the network time and memory."""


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
            results += map(joined, self.find_people(sized), balls)
        return results

    def find_people(self, pictures: Sequence[np.ndarray], band: Band | None = None) -> list[Boxes]:
        """And rims and the map, in pictures of one size. A `band` of them is read closely."""
        longest = max(self._people_size, DISTANT_PEOPLE_SIZE) if band else self._people_size
        sized = [whole_cells(picture, BACKBONE_STRIDE, longest) for picture in pictures]
        height, width = sized[0].shape[:2]
        rows = _rows_of(band, height) if band else slice(0, height)
        outputs = self._network.each([p[rows] for p in sized], any_size=band is not None)
        return [in_fractions(self._read(maps, rows, height), width, height) for maps in outputs]

    def _read(self, maps: Sequence[np.ndarray], rows: slice, height: int) -> Boxes:
        """The network's outputs for these rows of a picture -> all of it, in pixels."""
        heat, offsets, classes = maps
        found = read_grid(heat, offsets, self._settings.least_score)
        class_map = np.zeros((height // STRIDE, classes.shape[2], len(classes)), classes.dtype)
        class_map[..., MapClass.BACKGROUND] = 1
        class_map[rows.start // STRIDE : rows.stop // STRIDE] = classes.transpose(1, 2, 0)
        return Boxes(found.boxes_xyxy + [0, rows.start] * 2, found.kinds, found.scores, class_map)

    def find_balls(
        self,
        pictures: Sequence[np.ndarray],
        changes: Sequence[np.ndarray | None],
        windows: Sequence[np.ndarray] = (),
    ) -> list[Boxes]:
        """In pictures of one size, or in these boxes of them."""
        found = self._find_balls(list(map(with_change, pictures, changes)), windows)
        return [in_fractions(boxes, *pictures[0].shape[1::-1]) for boxes in found]


def _rows_of(band: Band, height: int) -> slice:
    count = min(math.ceil((band.bottom - band.top) * height / BAND_STEP) * BAND_STEP, height)
    first = round(((band.top + band.bottom) * height - count) / 2 / BACKBONE_STRIDE)
    first = min(max(first * BACKBONE_STRIDE, 0), height - count)
    return slice(first, first + count)
