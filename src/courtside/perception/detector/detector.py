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
from courtside.perception.detector.distance import DISTANT_PEOPLE_SIZE, Area
from courtside.perception.detector.grid import STRIDE
from courtside.perception.detector.moving_part import Part
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.features.maps import whole_cells
from courtside.perception.geometry import WHOLE_PICTURE
from courtside.perception.inference.probes import probes
from courtside.perception.inference.runtime import load_network
from courtside.perception.interfaces import Boxes
from courtside.settings.perception import SegmentSettings
from courtside.settings.section import Compute
from courtside.video.picture import resized

if TYPE_CHECKING:
    from torch import nn

BACKBONE_STRIDE = 32
PROBE_SIZE = 576, 320
ROWS_STEP, COLUMNS_STEP = 64, 128
"""Of an area. Each new size costs the network time and memory."""


class CourtDetector:
    def __init__(self, head: Path, settings: SegmentSettings, compute: Compute) -> None:
        weights = CourtWeights.read(head)

        def make_module() -> "nn.Module":
            from courtside.perception.detector.network import CourtNetwork

            return CourtNetwork(weights)

        examples = probes(*PROBE_SIZE)
        self._network = load_network("court", make_module, weights.files, compute, examples)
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

    def find_people(self, pictures: Sequence[np.ndarray], area: Area | None = None) -> list[Boxes]:
        """And rims and the map, in pictures of one size. An `area` of them is read closely."""
        longest = max(self._people_size, DISTANT_PEOPLE_SIZE) if area else self._people_size
        sized = [whole_cells(picture, BACKBONE_STRIDE, longest) for picture in pictures]
        height, width = sized[0].shape[:2]
        left, top, right, bottom = area or WHOLE_PICTURE
        part = _span(top, bottom, height, ROWS_STEP), _span(left, right, width, COLUMNS_STEP)
        outputs = self._network.each([p[part] for p in sized], any_size=area is not None)
        return [self._read(maps, part, width, height) for maps in outputs]

    def _read(self, maps: Sequence[np.ndarray], part: Part, width: int, height: int) -> Boxes:
        """The network's outputs for this part of a picture -> all of it."""
        heat, offsets, classes = maps
        found = read_grid(heat, offsets, self._settings.least_score)
        class_map = np.zeros((height // STRIDE, width // STRIDE, len(classes)), classes.dtype)
        class_map[..., MapClass.BACKGROUND] = 1
        rows, columns = (slice(span.start // STRIDE, span.stop // STRIDE) for span in part)
        class_map[rows, columns] = classes.transpose(1, 2, 0)
        boxes = found.boxes_xyxy + [part[1].start, part[0].start] * 2
        return in_fractions(Boxes(boxes, found.kinds, found.scores, class_map), width, height)

    def find_balls(
        self,
        pictures: Sequence[np.ndarray],
        changes: Sequence[np.ndarray | None],
        windows: Sequence[np.ndarray] = (),
    ) -> list[Boxes]:
        """In pictures of one size, or in these boxes of them."""
        found = self._find_balls(list(map(with_change, pictures, changes)), windows)
        return [in_fractions(boxes, *pictures[0].shape[1::-1]) for boxes in found]


def _span(low: float, high: float, whole: int, step: int) -> slice:
    """The pixels round these fractions of a side, in whole steps."""
    count = min(math.ceil((high - low) * whole / step) * step, whole)
    first = round(((low + high) * whole - count) / 2 / BACKBONE_STRIDE) * BACKBONE_STRIDE
    first = min(max(first, 0), whole - count)
    return slice(first, first + count)
