"""Kit colours, and the two teams that they fall into."""

from dataclasses import dataclass

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections

TORSO = np.array([0.3, 0.22, 0.7, 0.58])
"""The part of a player's box that shirt and shorts mostly fill."""

LAB_WEIGHT = np.array([0.8, 1.0, 1.0])
"""Shadows change lightness more than hue."""


def kit_colours(picture: np.ndarray, boxes_xyxy: np.ndarray) -> np.ndarray:
    """(N, 3): the median CIELAB colour of each box's torso."""
    size = np.tile(picture.shape[1::-1], 2)
    colours = np.zeros((len(boxes_xyxy), 3))
    for person, box in enumerate(boxes_xyxy * size):
        torso = np.tile(box[:2], 2) + TORSO * np.tile(box[2:] - box[:2], 2)
        x0, y0, x1, y1 = torso.astype(int).clip(0, size - 1)
        patch = cv2.resize(
            picture[y0 : y1 + 1, x0 : x1 + 1], (12, 16), interpolation=cv2.INTER_NEAREST
        )
        lab = cv2.cvtColor(patch, cv2.COLOR_RGB2LAB).reshape(-1, 3)
        colours[person] = np.median(lab, axis=0) * [100 / 255, 1, 1] - [0, 128, 128]
    return colours


def colour_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.linalg.norm((first - second) * LAB_WEIGHT, axis=-1)


@dataclass(frozen=True)
class Teams:
    colours: np.ndarray
    """(2, 3) CIELAB, the lighter kit first."""

    @classmethod
    def fit(cls, detections: Detections) -> "Teams":
        """Two-means over all the players of a video, started from its main axis of colour."""
        kits = detections.kit[detections.kind == Kind.PLAYER].astype(float)
        if len(kits) < 2:
            return cls(np.zeros((2, 3)))
        spread = (kits - kits.mean(0)) * LAB_WEIGHT
        axis = np.linalg.eigh(spread.T @ spread).eigenvectors[:, -1]
        start = (spread @ axis > 0).astype(np.int32)[:, None]
        stop = (cv2.TERM_CRITERIA_MAX_ITER, 30, 0.0)
        _, _, means = cv2.kmeans(
            spread.astype(np.float32), 2, start, stop, 1, cv2.KMEANS_USE_INITIAL_LABELS
        )
        colours = means / LAB_WEIGHT + kits.mean(0)
        return cls(colours[np.argsort(-colours[:, 0])])

    def chance_of_second(self, kits: np.ndarray) -> np.ndarray:
        """For (..., 3) colours, the probability of team 1."""
        first, second = (colour_distance(kits, colour) ** 2 for colour in self.colours)
        return (first + 1e-9) / (first + second + 2e-9)
