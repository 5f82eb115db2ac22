"""Sample times, and the stretches between camera cuts."""

from itertools import pairwise

import numpy as np

EARLY = 0.008
"""A frame due this many seconds after a sample counts as showing. Under half a frame at 60 fps."""


def sample_times(duration: float, fps: float) -> np.ndarray:
    return np.arange(max(int(np.ceil(duration * fps - 1e-3)), 1)) / fps


def sample_frames(
    frame_times: np.ndarray, duration: float, fps: float
) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced times from 0, and the frame that a player shows at each."""
    time = sample_times(duration, fps)
    return time, np.searchsorted(frame_times, time + EARLY, side="right") - 1


def runs(labels: np.ndarray) -> list[slice]:
    """The stretches over which a label stays the same, such as camera shots."""
    edges = [0, *(np.flatnonzero(labels[1:] != labels[:-1]) + 1).tolist(), len(labels)]
    return [slice(start, end) for start, end in pairwise(edges) if end > start]


def hold(known: np.ndarray) -> np.ndarray:
    """For each sample, the latest known one, or the first known one before there is any."""
    return np.maximum.accumulate(np.where(known, np.arange(len(known)), known.argmax()))
