"""The court detector: boxes and the map from one network, and a closer look for the ball."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.perception.court.ball_finder import BallFinder
from courtside.perception.court.grid import BOX_SET, STRIDE, TYPICAL_SIZE
from courtside.perception.court.weights import CourtWeights
from courtside.perception.interfaces import Boxes
from courtside.perception.runtime import load_network
from courtside.settings.section import Compute
from courtside.video.picture import resized
from courtside.weights.catalog import RESNET18

if TYPE_CHECKING:
    from torch import nn

BACKBONE_STRIDE = 32
FAINTEST_BALL, FAINTEST_RIM = 0.12, 0.2
SAME_PERSON_IOU, SAME_OBJECT_IOU = 0.55, 0.1


class CourtDetector:
    batch_size = 1

    def __init__(self, head: Path, size: int, threshold: float, compute: Compute) -> None:
        backbone, weights = RESNET18.checked(), CourtWeights.read(head)

        def make_module() -> "nn.Module":
            from courtside.perception.court.network import CourtNetwork

            return CourtNetwork(backbone, weights)

        self._network = load_network("court-5", make_module, [backbone, head], compute)
        self._find_balls = BallFinder(weights, compute)
        self._size, self._threshold = size, threshold

    def __str__(self) -> str:
        return f"court, {self._network}"

    def detect(self, pictures: Sequence[np.ndarray]) -> list[Boxes]:
        return [self._detect(picture) for picture in pictures]

    def _detect(self, picture: np.ndarray) -> Boxes:
        picture, (width, height) = _prepared(picture, self._size)
        heat, offsets, classes = self._network(picture)
        found = read_grid(heat, offsets, self._threshold)
        balls = self._find_balls(picture, found.only(found.kinds == Kind.BALL))
        boxes = _in_fractions([found.only(found.kinds != Kind.BALL), balls], width, height)
        unpadded = classes[:, : -(-height // STRIDE), : -(-width // STRIDE)]
        return replace(boxes, class_map=unpadded.transpose(1, 2, 0))


def _prepared(picture: np.ndarray, longest: int) -> tuple[np.ndarray, tuple[int, int]]:
    """The picture scaled and padded for the networks, and its size without the padding."""
    picture = resized(picture, longest)
    height, width = picture.shape[:2]
    padding = (0, -height % BACKBONE_STRIDE), (0, -width % BACKBONE_STRIDE), (0, 0)
    return np.pad(picture, padding), (width, height)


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
        raw = _voted(chance, offsets[4 * box_set : 4 * box_set + 4])[peaks]
        centre = (raw[:, :2] + 0.5) * STRIDE
        size = TYPICAL_SIZE[box_set] * np.exp(raw[:, 2:].clip(-4, 4))
        corner, scores = centre - size / 2, chance[peaks]
        xywh = np.hstack([corner, size]).tolist()
        kept = np.array(cv2.dnn.NMSBoxes(xywh, scores.tolist(), 0, overlap), int)
        parts.append((np.hstack([corner, corner + size])[kept], kinds[peaks][kept], scores[kept]))
    return Boxes(*map(np.concatenate, zip(*parts, strict=True)))


def _voted(chance: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """(rows, columns, 4): x and y in cells, and log sizes, as each cell and its neighbours say."""
    boxes = offsets.transpose(1, 2, 0).astype(float)
    boxes[..., :2] += np.indices(chance.shape)[::-1].transpose(1, 2, 0)
    weight = chance[..., None].astype(float) ** 2
    sums = cv2.blur(np.dstack([weight * boxes, weight]), (3, 3))
    return sums[..., :4] / sums[..., 4:].clip(1e-12)
