"""The court detector: boxes and the map from one network, and a closer look for the ball."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.perception.detector.ball_finder import BallFinder
from courtside.perception.detector.boxes import after_nms, in_fractions, joined
from courtside.perception.detector.change import with_change
from courtside.perception.detector.grid import BOX_SET, STRIDE, TYPICAL_SIZE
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
MIN_RIM_CONFIDENCE = 0.2
PERSON_NMS_IOU, OBJECT_NMS_IOU = 0.55, 0.1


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
            balls = self.find_balls([with_change(p, next(remaining, None)) for p in sized])
            results += map(joined, self.find_people(sized), balls)
        return results

    def find_people(self, pictures: Sequence[np.ndarray]) -> list[Boxes]:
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

    def find_balls(self, pictures: Sequence[np.ndarray]) -> list[Boxes]:
        """In pictures of one size, `with_change`."""
        return [
            in_fractions(boxes, *pictures[0].shape[1::-1]) for boxes in self._find_balls(pictures)
        ]


def read_grid(heat: np.ndarray, offsets: np.ndarray, threshold: float) -> Boxes:
    """(4, rows, columns) probabilities and (12, rows, columns) offsets -> boxes in pixels."""
    player, referee, _, rim = heat
    # Someone who might be either a player or a referee is surely a person.
    person = 1 - (1 - player) * (1 - referee)
    roles = np.where(player >= referee, Kind.PLAYER, Kind.REFEREE)
    searches = [
        (person, roles, threshold, PERSON_NMS_IOU),
        (rim, np.full(rim.shape, Kind.RIM), min(threshold, MIN_RIM_CONFIDENCE), OBJECT_NMS_IOU),
    ]
    parts = []
    for scores, kinds, min_score, iou in searches:
        peaks = (scores >= min_score) & (scores == cv2.dilate(scores, np.ones((3, 3), np.uint8)))
        box_set = BOX_SET[Kind(kinds[0, 0])]
        raw = _voted(scores, offsets[4 * box_set : 4 * box_set + 4], peaks)
        centre = (raw[:, :2] + 0.5) * STRIDE
        size = TYPICAL_SIZE[box_set] * np.exp(raw[:, 2:].clip(-4, 4))
        parts.append(after_nms(centre, size, kinds[peaks], scores[peaks], iou))
    return joined(*parts)


def _voted(scores: np.ndarray, offsets: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """(peaks, 4): x and y in cells, and log sizes, as each peak and its neighbours say."""
    around = np.argwhere(peaks)[:, None] + np.argwhere(np.ones((3, 3))) - 1
    rows, columns = np.moveaxis(around.clip(0, np.array(scores.shape) - 1), -1, 0)
    boxes = np.moveaxis(offsets[:, rows, columns], 0, -1).astype(float)
    boxes[..., :2] += np.stack([columns, rows], -1)
    weight = scores[rows, columns, None].astype(float) ** 2
    return (weight * boxes).sum(1) / weight.sum(1)
