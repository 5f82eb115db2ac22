"""What a backend must do. Pictures are upright (height, width, 3) RGB bytes.

A backend's `str()` says how it ran, and is stored with its results.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np


@dataclass(frozen=True)
class Boxes:
    boxes_xyxy: np.ndarray
    """(N, 4), in fractions of the picture."""
    kinds: np.ndarray
    scores: np.ndarray


class Detector(Protocol):
    def detect(self, picture: np.ndarray) -> Boxes:
        """Players, referees, rims and candidates for the ball, the surest of each first."""


class PoseEstimator(Protocol):
    def estimate(self, picture: np.ndarray, boxes_xyxy: np.ndarray) -> np.ndarray:
        """(N, 4) boxes -> (N, 17, 3) COCO joints as x, y and confidence, in fractions."""


class FlowEstimator(Protocol):
    def estimate(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """(height, width, 2): how far each pixel of `first` has moved in `second`, in pixels."""
