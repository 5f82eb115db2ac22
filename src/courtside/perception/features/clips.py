"""Short, overlapping clips of a video, each as one vector."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np


def clip_spans(samples: int, length: int, stride: int) -> np.ndarray:
    """(clips, 2): the first sample of each clip and the one after its last, within the video."""
    starts = np.arange(0, samples, stride) - (length - stride) // 2
    return np.column_stack([starts.clip(0, samples - 1), (starts + length).clip(1, samples)])


def clip_samples(samples: Iterable[np.ndarray], spans: np.ndarray) -> Iterator[np.ndarray]:
    """The samples of each span, stacked. Only one clip's worth is held at a time."""
    recent: deque[np.ndarray] = deque(maxlen=int((spans[:, 1] - spans[:, 0]).max()))
    source, taken = iter(samples), 0
    for start, end in spans:
        recent.extend(next(source) for _ in range(taken, end))
        taken = end
        yield np.array(recent)[start - end :]


def clip_features(embeddings: Iterable[np.ndarray], spans: np.ndarray) -> Iterator[np.ndarray]:
    """Each clip's mean embedding, joined with its mean change from sample to sample.

    An image model sees no motion, so the change stands in for it.
    """
    for clip in clip_samples(embeddings, spans):
        change = np.abs(np.diff(clip, axis=0)).sum(0) / max(len(clip) - 1, 1)
        yield np.concatenate([clip.mean(0), change])


def evenly(clip: np.ndarray, count: int) -> np.ndarray:
    """The sample at the middle of each of `count` equal parts. A short clip repeats its samples."""
    return clip[(2 * np.arange(count) + 1) * len(clip) // (2 * count)]
