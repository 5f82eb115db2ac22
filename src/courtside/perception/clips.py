"""Short, overlapping clips of a video, each as one vector."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np


def clip_spans(samples: int, length: int, stride: int) -> np.ndarray:
    """(clips, 2): the first sample of each clip and the one after its last, within the video."""
    starts = np.arange(0, samples, stride) - (length - stride) // 2
    return np.column_stack([starts.clip(0, samples - 1), (starts + length).clip(1, samples)])


def clip_features(embeddings: Iterable[np.ndarray], spans: np.ndarray) -> Iterator[np.ndarray]:
    """Each clip's mean embedding, joined with its mean change from sample to sample.

    An image model sees no motion, so the change stands in for it.
    """
    recent: deque[np.ndarray] = deque(maxlen=int((spans[:, 1] - spans[:, 0]).max()))
    source, taken = iter(embeddings), 0
    for start, end in spans:
        recent.extend(next(source) for _ in range(taken, end))
        taken = end
        clip = np.array(recent)[start - end :]
        change = np.abs(np.diff(clip, axis=0)).sum(0) / max(len(clip) - 1, 1)
        yield np.concatenate([clip.mean(0), change])
