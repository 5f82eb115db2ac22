"""Reading boxes off the court network's grid."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.perception.court.grid import BOX_SET, STRIDE, TYPICAL_SIZE
from courtside.perception.interfaces import Boxes
from courtside.perception.runtime import load_network
from courtside.settings.section import Compute
from courtside.video.picture import fit
from courtside.weights.catalog import RESNET18

if TYPE_CHECKING:
    from torch import nn

BACKBONE_STRIDE = 32
FAINTEST_BALL = 0.12
"""Faint candidates are kept, because the ball's path can tell them from noise later."""

SAME_PERSON_IOU, SAME_OBJECT_IOU = 0.65, 0.1


class CourtDetector:
    batch_size = 1

    def __init__(self, head: Path, size: int, threshold: float, compute: Compute) -> None:
        backbone = RESNET18.checked()

        def make_module() -> "nn.Module":
            from courtside.perception.court.head import CourtNetwork

            return CourtNetwork(backbone, head)

        self._network = load_network("court-1", make_module, [backbone, head], compute)
        self._size, self._threshold = size, threshold

    def __str__(self) -> str:
        return f"court, {self._network}"

    def detect(self, pictures: Sequence[np.ndarray]) -> list[Boxes]:
        return [self._detect(picture) for picture in pictures]

    def _detect(self, picture: np.ndarray) -> Boxes:
        width, height = fit(picture.shape[1], len(picture), self._size)
        shrinking = width < picture.shape[1]
        how = cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
        picture = cv2.resize(picture, (width, height), interpolation=how)
        padding = (0, -height % BACKBONE_STRIDE), (0, -width % BACKBONE_STRIDE), (0, 0)
        heat, offsets = self._network(np.pad(picture, padding))
        found = read_grid(heat, offsets, self._threshold)
        boxes = (found.boxes_xyxy / [width, height, width, height]).clip(0, 1)
        inside = (boxes[:, 2:] > boxes[:, :2]).all(1)
        return Boxes(boxes[inside], found.kinds[inside], found.scores[inside])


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
        (rim, np.full(rim.shape, Kind.RIM), threshold, SAME_OBJECT_IOU),
    ]
    parts = []
    for chance, kinds, floor, overlap in searches:
        peaks = (chance >= floor) & (chance == cv2.dilate(chance, np.ones((3, 3), np.uint8)))
        rows, columns = np.nonzero(peaks)
        box_set = BOX_SET[Kind(kinds[0, 0])]
        raw = offsets[4 * box_set : 4 * box_set + 4, rows, columns].T
        centre = (np.column_stack([columns, rows]) + 0.5 + raw[:, :2]) * STRIDE
        size = TYPICAL_SIZE[box_set] * np.exp(raw[:, 2:].clip(-4, 4))
        corner, scores = centre - size / 2, chance[peaks]
        xywh = np.hstack([corner, size]).tolist()
        kept = np.array(cv2.dnn.NMSBoxes(xywh, scores.tolist(), 0, overlap), int)
        parts.append((np.hstack([corner, corner + size])[kept], kinds[peaks][kept], scores[kept]))
    return Boxes(*map(np.concatenate, zip(*parts, strict=True)))
