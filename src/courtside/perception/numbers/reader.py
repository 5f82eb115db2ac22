"""The number on one player's shirt, in one picture."""

from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from scipy.special import expit, softmax

from courtside.perception.detector.weights import CourtWeights
from courtside.perception.geometry import centres, is_cut_off, whole_heights
from courtside.perception.inference.probes import PLAYER_BOX, probes
from courtside.perception.inference.runtime import load_network
from courtside.settings.section import Compute

if TYPE_CHECKING:
    from torch import nn

SIDE, STRIDE = 48, 4
TORSO_DOWN, TORSO_SIDE = 0.31, 0.45
"""The middle and the side of the crop, in heights of the player."""
CLOSE_UP_SIDES, MIN_ABOVE_BOTTOM = (0.18, 0.27), 0.3
"""The height of a body that is cut off is a guess, so two crops are read. The middle of each
stays so many of its sides above the box's bottom."""
DOUBLE_ZERO, NO_DIGIT = 100, 10
"""The first stands for 00 in the cache."""


def as_text(code: int) -> str:
    return "00" if code == DOUBLE_ZERO else str(code)


def torso_bounds(boxes: np.ndarray, aspect: float) -> np.ndarray:
    """The box round all that is read of these players, or an empty one."""
    if not len(boxes):
        return np.zeros(4)
    heights, middles = whole_heights(boxes, aspect), centres(boxes)[:, 0]
    reach, down = TORSO_SIDE / 2 * heights, boxes[:, 1] + TORSO_DOWN * heights
    # A crop that would hang below its box is moved up.
    top = np.minimum(down, boxes[:, 3] - 2 * MIN_ABOVE_BOTTOM * reach) - reach
    left, right = middles - reach / aspect, middles + reach / aspect
    return np.array([left.min(), top.min(), right.max(), (down + reach).max()])


def torso_crop(picture: np.ndarray, box: np.ndarray, share: float = TORSO_SIDE) -> np.ndarray:
    left, top, right, bottom = box * np.tile(picture.shape[1::-1], 2)
    height = float(whole_heights(box, picture.shape[1] / len(picture))) * len(picture)
    side = max(round(share * height), 2)
    down = min(top + TORSO_DOWN * height, bottom - MIN_ABOVE_BOTTOM * side)
    centre = float(left + right) / 2 - 0.5, float(down) - 0.5
    method = cv2.INTER_AREA if side > SIDE else cv2.INTER_CUBIC
    return cv2.resize(
        cv2.getRectSubPix(picture, (side, side), centre), (SIDE, SIDE), interpolation=method
    )


class NumberReader:
    def __init__(self, path: Path, compute: Compute) -> None:
        weights = CourtWeights.read(path)

        def make_module() -> "nn.Module":
            from courtside.perception.numbers.network import NumberNetwork

            return weights.load("numbers", NumberNetwork())

        self._network = load_network("numbers", make_module, [path], compute, _printed_probes())

    def __str__(self) -> str:
        return str(self._network)

    def read(self, picture: np.ndarray, box: np.ndarray) -> tuple[int, float]:
        """The shirt of the player in this box."""
        is_close = is_cut_off(box, picture.shape[1] / len(picture))
        crops = (
            torso_crop(picture, box, s) for s in (CLOSE_UP_SIDES if is_close else [TORSO_SIDE])
        )
        return max(map(self, crops), key=itemgetter(1))

    def __call__(self, crop: np.ndarray) -> tuple[int, float]:
        """The likeliest number, and the probability that it shows and is that one."""
        cells = self._network(crop)[0].reshape(1 + 2 * (NO_DIGIT + 1), -1)
        digits = softmax((cells[1:] @ softmax(2 * cells[0])).reshape(2, -1), 1)
        tens, ones = int(digits[0].argmax()), int(digits[1, :NO_DIGIT].argmax())
        code = ones if tens == NO_DIGIT else 10 * tens + ones or DOUBLE_ZERO
        return code, float(expit(cells[0].max()) * digits[0, tens] * digits[1, ones])


def _printed_probes() -> list[np.ndarray]:
    """The probes' own shirts are too plain to set the ranges of eight bits by."""
    crops = []
    for number, probe in enumerate(probes() * 8):
        crop, ink = torso_crop(probe, PLAYER_BOX), 255 * (number % 3 == 0)
        crop[10:40, 8:40] = np.roll([255 - ink, 255 - ink, 4 * number], number)
        cv2.putText(crop, str(23 + 7 * number)[-2:], (10, 33), 0, 0.7, (ink,) * 3, 2, cv2.LINE_AA)
        crops.append(cv2.GaussianBlur(crop, (0, 0), 0.5 + number % 5 / 3))
    return crops
