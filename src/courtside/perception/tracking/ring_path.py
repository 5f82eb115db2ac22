"""Where one ring is in each sample.

The camera's motion is smooth but drifts, and sightings jitter but do not. The court detector's are
many but can all be off alike, so they lead only far along a pan from one of the rim finder's.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

DETECTOR_WEIGHT = 0.1
"""Of the court detector's sighting for a ring's place, against the rim finder's sharper one."""
CARRIED_WIDTHS = 1.0
"""Of the ring. A pan of so many from a sighting halves its weight."""
PLACE_SECONDS, WIDTH_SECONDS = 0.4, 1.5
"""Over which sightings are averaged."""


def ring_motion(step: np.ndarray, ring: np.ndarray) -> np.ndarray:
    """How the camera changes (..., 3) rings in one sample, given its (..., 2, 3) step."""
    shift = (step[..., :2] @ ring[..., :2, None])[..., 0] + step[..., 2]
    return np.concatenate([shift, (step[..., 0, :1] + step[..., 1, 1:2]) / 2], -1)


def ring_path(
    steps: np.ndarray, at: np.ndarray, rings: np.ndarray, scores: np.ndarray, fps: float
) -> np.ndarray:
    """Each sample's x, y and width, from the camera's `steps` and the sightings `at` samples.

    Each sighting has its x, y and log width, and the scores of the finder and of the detector.
    """
    samples = np.arange(len(steps))
    moves = ring_motion(steps, _between(samples, at, rings))
    carried = moves.cumsum(0) - moves
    travelled = np.linalg.norm(moves[:, :2], axis=1).cumsum() / np.exp(np.median(rings[:, 2]))
    drifts, weights = np.zeros((2, *moves.shape)), np.zeros((2, len(moves), 1))
    for source, (score, weight) in enumerate(zip(scores.T, (1, DETECTOR_WEIGHT), strict=True)):
        if (seen := score > 0).any():
            places, errors = at[seen], (rings - carried[at])[seen]
            drifts[source] = _smoothed(samples, places, errors, score[seen] ** 2, fps)
            away = KDTree(travelled[places, None]).query(travelled[:, None])[0]
            sureness = np.interp(samples, places, score[seen]) ** 2
            weights[source, :, 0] = weight * sureness / (1 + (away / CARRIED_WIDTHS) ** 2)
    path = carried + (weights * drifts).sum(0) / weights.sum(0)
    return np.column_stack([path[:, :2], np.exp(path[:, 2])])


def _smoothed(
    samples: np.ndarray, at: np.ndarray, rings: np.ndarray, weights: np.ndarray, fps: float
) -> np.ndarray:
    sums = np.zeros((len(samples), 4))
    np.add.at(sums, at, weights[:, None] * np.column_stack([rings, np.ones(len(at))]))
    place, width = (
        (means := around(sums, seconds * fps)[at])[:, :3] / means[:, 3:]
        for seconds in (PLACE_SECONDS, WIDTH_SECONDS)
    )
    return _between(samples, at, np.column_stack([place[:, :2], width[:, 2]]))


def _between(samples: np.ndarray, at: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.interp(samples, at, column) for column in values.T])


def around(values: np.ndarray, samples: float) -> np.ndarray:
    return gaussian_filter1d(values.astype(float), samples, axis=0, mode="constant")
