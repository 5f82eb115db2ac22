"""Kit colours, and the two teams that they fall into."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from courtside.cache.labels import Kind
from courtside.cache.records import Detections
from courtside.perception.geometry import look_up, sizes, whole_heights

TORSO = np.mgrid[0.3:0.7:9j, 0.22:0.58:12j].reshape(2, -1).T
BESIDE = np.mgrid[-0.05:1.05:2j, 0.2:0.7:12j].reshape(2, -1).T
"""Points in a player's box, as shares of its size: on shirt and shorts, and just outside it."""
LOWEST_SHARE = 0.88
"""Of a close-up's box. Graphics lie below."""

MIDDLE_SPREAD, FLOOR_SPREAD, KIT_SPREAD = 0.15, 14.0, 25.0
SKIN, SKIN_SPREAD, PALEST_SKIN = (14, 12), 8.0, 62
"""Its a and b, and the lightness above which it is more likely a white kit in warm light."""
MIN_PLAYER_CONFIDENCE = 0.45
"""Fainter boxes are often spectators, and have no say in what the two kits are."""

MIN_TOGETHER_SHARE, MIN_SEPARATION = 0.08, 2.2
"""Of the samples with players, and as a multiple of the usual distance of a torso from its kit."""

LAB_WEIGHT = np.array([0.8, 1.0, 1.0])
"""Shadows change lightness more than hue."""


def kit_colours(picture: np.ndarray, boxes_xyxy: np.ndarray) -> np.ndarray:
    """(N, 3): the main CIELAB colour of each box's torso, which floor and skin hardly tint."""
    if not len(boxes_xyxy):
        return np.zeros((0, 3))
    torso, beside = (_lab(picture, boxes_xyxy, places) for places in (TORSO, _beside(boxes_xyxy)))
    # A crouching player leaves much of the torso's area to whatever is beside the box too.
    apart = np.sort(list(map(cdist, torso * LAB_WEIGHT, beside * LAB_WEIGHT)))
    is_floor = _bell(apart[..., len(BESIDE) // 5] / FLOOR_SPREAD)
    is_skin = _bell((torso[..., 1:] - SKIN) / SKIN_SPREAD).prod(-1) * (torso[..., 0] < PALEST_SKIN)
    weights = (
        _bell((TORSO[:, 0] - 0.5) / MIDDLE_SPREAD) * (1 - 0.97 * is_floor) * (1 - 0.85 * is_skin)
    )
    # Numbers and trim lie far from the first mean, and count for less in the second.
    weights /= 1 + (colour_distance(torso, _mean(torso, weights)[:, None]) / KIT_SPREAD) ** 2
    return _mean(torso, weights)


def _beside(boxes: np.ndarray) -> np.ndarray:
    """(N, points, 2). Where the picture's edge cuts a player, only the other side is not theirs."""
    across = boxes[:, :1] + BESIDE[:, 0] * sizes(boxes)[:, :1]
    is_inside = (across >= 0) & (across <= 1)
    return np.where(is_inside[..., None], BESIDE, BESIDE * [-1, 1] + [1, 0])


def _mean(colours: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("np,npc->nc", weights, colours) / weights.sum(1, keepdims=True)


def _bell(deviations: np.ndarray) -> np.ndarray:
    return np.exp(-(deviations**2) / 2)


def _lab(picture: np.ndarray, boxes: np.ndarray, places: np.ndarray) -> np.ndarray:
    size = sizes(boxes)[:, None]
    whole = whole_heights(boxes, picture.shape[1] / len(picture))[:, None]
    down = np.minimum(places[..., 1] * whole, LOWEST_SHARE * size[..., 1])
    across = places[..., 0] * size[..., 0]
    return to_lab(look_up(picture, boxes[:, None, :2] + np.dstack([across, down])))


def to_lab(rgb: np.ndarray) -> np.ndarray:
    """(N, points, 3) bytes -> CIELAB."""
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB) if len(rgb) else rgb
    return lab * [100 / 255, 1, 1] - [0, 128, 128]


def _is_confident_player(detections: Detections) -> np.ndarray:
    return (detections.kind == Kind.PLAYER) & (detections.score >= MIN_PLAYER_CONFIDENCE)


def is_confident_person(kinds: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.isin(kinds, (Kind.PLAYER, Kind.REFEREE)) & (scores >= MIN_PLAYER_CONFIDENCE)


def confident_kits(detections: Detections) -> np.ndarray:
    return detections.kit[_is_confident_player(detections)].astype(float)


def colour_distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.linalg.norm((first - second) * LAB_WEIGHT, axis=-1)


@dataclass(frozen=True)
class Teams:
    colours: np.ndarray
    """(2, 3) CIELAB, the lighter kit first."""

    @classmethod
    def fit(cls, detections: Detections) -> "Teams":
        """From all the players of a video."""
        return cls.of_kits(confident_kits(detections))

    @classmethod
    def of_kits(cls, kits: np.ndarray) -> "Teams":
        """Two-means over (N, 3) colours, started from their main axis."""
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

    def are_worn(self, detections: Detections) -> bool:
        """Whether the colours are clearly two, and each is on several players at once."""
        confident = _is_confident_player(detections)
        apart = colour_distance(detections.kit[..., None, :], self.colours)
        wearers = [(confident & (apart.argmin(-1) == team)).sum(1) for team in (0, 1)]
        together = (np.minimum(*wearers) >= 2).sum() / max(confident.any(1).sum(), 1)
        if together < MIN_TOGETHER_SHARE:
            return False
        spread = np.median(apart.min(-1)[confident])
        return bool(colour_distance(*self.colours) >= MIN_SEPARATION * spread)

    def team_1_probability(self, kits: np.ndarray) -> np.ndarray:
        """For (..., 3) colours."""
        first, second = (colour_distance(kits, colour) ** 2 for colour in self.colours)
        return (first + 1e-9) / (first + second + 2e-9)
