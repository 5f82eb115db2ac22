"""The court detector: boxes and the map from one network, and a closer look for the ball."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.perception.court.ball_finder import BallFinder
from courtside.perception.court.grid import BOX_SET, STRIDE, TYPICAL_SIZE
from courtside.perception.court.weights import CourtWeights
from courtside.perception.features import whole_cells
from courtside.perception.interfaces import Boxes
from courtside.perception.probes import probes
from courtside.perception.runtime import load_network
from courtside.settings.perception import SegmentSettings
from courtside.settings.section import Compute
from courtside.video.picture import resized
from courtside.weights.catalog import RESNET18

if TYPE_CHECKING:
    from torch import nn

BACKBONE_STRIDE = 32
PROBE_SIZE = 576, 320
FAINTEST_BALL, FAINTEST_RIM = 0.12, 0.2
SAME_PERSON_IOU, SAME_OBJECT_IOU = 0.55, 0.1


class CourtDetector:
    def __init__(self, head: Path, settings: SegmentSettings, compute: Compute) -> None:
        backbone, weights = RESNET18.checked(), CourtWeights.read(head)

        def make_module() -> "nn.Module":
            from courtside.perception.court.network import CourtNetwork

            return CourtNetwork(backbone, weights)

        examples = probes(*PROBE_SIZE)
        self._network = load_network("court-5", make_module, [backbone, head], compute, examples)
        self._find_balls, self._settings = BallFinder(weights, compute), settings
        self.batch_size = 1 if self._network.batch_size == 1 else settings.batch_size

    def __str__(self) -> str:
        return f"court, {self._network}"

    def detect(self, pictures: Sequence[np.ndarray]) -> list[Boxes]:
        results: list[Boxes] = []
        for _, alike in groupby(pictures, np.shape):
            results += self._detect([resized(picture, self._settings.size) for picture in alike])
        return results

    def _detect(self, pictures: Sequence[np.ndarray]) -> list[Boxes]:
        height, width = pictures[0].shape[:2]
        longest = min(self._settings.people_size, self._settings.size)
        small = [whole_cells(picture, BACKBONE_STRIDE, longest) for picture in pictures]
        scale = np.tile([width / small[0].shape[1], height / len(small[0])], 2)
        scenes = []
        for heat, offsets, classes in self._network.each(small):
            found = read_grid(heat, offsets, self._settings.least_score)
            class_map = classes.transpose(1, 2, 0)
            scenes.append(Boxes(found.boxes_xyxy * scale, found.kinds, found.scores, class_map))
        balls = self._find_balls(pictures, [own.only(own.kinds == Kind.BALL) for own in scenes])
        return [
            replace(
                _in_fractions([scene.only(scene.kinds != Kind.BALL), own], width, height),
                class_map=scene.class_map,
            )
            for scene, own in zip(scenes, balls, strict=True)
        ]


def _in_fractions(parts: list[Boxes], width: int, height: int) -> Boxes:
    boxes = (np.vstack([part.boxes_xyxy for part in parts]) / ([width, height] * 2)).clip(0, 1)
    kinds = np.concatenate([part.kinds for part in parts])
    scores = np.concatenate([part.scores for part in parts])
    return Boxes(boxes, kinds, scores).only((boxes[:, 2:] > boxes[:, :2]).all(1))


def read_grid(heat: np.ndarray, offsets: np.ndarray, threshold: float) -> Boxes:
    """(4, rows, columns) probabilities and (12, rows, columns) offsets -> boxes in pixels."""
    player, referee, ball, rim = heat
    # Someone who might be either a player or a referee is surely a person.
    person = 1 - (1 - player) * (1 - referee)
    searches = [
        (
            person,
            np.where(player >= referee, Kind.PLAYER, Kind.REFEREE),
            threshold,
            SAME_PERSON_IOU,
        ),
        (ball, np.full(ball.shape, Kind.BALL), min(threshold, FAINTEST_BALL), SAME_OBJECT_IOU),
        (rim, np.full(rim.shape, Kind.RIM), min(threshold, FAINTEST_RIM), SAME_OBJECT_IOU),
    ]
    parts = []
    for chance, kinds, floor, overlap in searches:
        peaks = (chance >= floor) & (chance == cv2.dilate(chance, np.ones((3, 3), np.uint8)))
        box_set = BOX_SET[Kind(kinds[0, 0])]
        raw = _voted(chance, offsets[4 * box_set : 4 * box_set + 4], peaks)
        centre = (raw[:, :2] + 0.5) * STRIDE
        size = TYPICAL_SIZE[box_set] * np.exp(raw[:, 2:].clip(-4, 4))
        corner, scores = centre - size / 2, chance[peaks]
        xywh = np.hstack([corner, size]).tolist()
        kept = np.array(cv2.dnn.NMSBoxes(xywh, scores.tolist(), 0, overlap), int)
        parts.append((np.hstack([corner, corner + size])[kept], kinds[peaks][kept], scores[kept]))
    return Boxes(*map(np.concatenate, zip(*parts, strict=True)))


def _voted(chance: np.ndarray, offsets: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """(peaks, 4): x and y in cells, and log sizes, as each peak and its neighbours say."""
    around = np.argwhere(peaks)[:, None] + np.argwhere(np.ones((3, 3))) - 1
    rows, columns = np.moveaxis(around.clip(0, np.array(chance.shape) - 1), -1, 0)
    boxes = np.moveaxis(offsets[:, rows, columns], 0, -1).astype(float)
    boxes[..., :2] += np.stack([columns, rows], -1)
    weight = chance[rows, columns, None].astype(float) ** 2
    return (weight * boxes).sum(1) / weight.sum(1)
