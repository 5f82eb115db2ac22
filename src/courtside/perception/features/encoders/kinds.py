"""The two ways from pictures to clip features: a picture at a time, or a clip at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from courtside.perception.features.clips import clip_features, clip_samples, evenly
from courtside.perception.interfaces import batches
from courtside.threads import in_threads

FRAMES = 16
"""How many pictures a 3D network reads."""


@dataclass(frozen=True)
class ImageEncoder:
    name: str
    embed: Callable[[list[np.ndarray]], list[np.ndarray]]
    """(height, width, 3) RGB bytes -> (channels,), for each of a batch."""
    batch_size: int
    callers: int = 1
    """How many threads may embed at once."""

    def __call__(self, pictures: Iterable[np.ndarray], spans: np.ndarray) -> Iterator[np.ndarray]:
        """(2 * channels,) for each span."""
        embedded = in_threads(self.embed, batches(pictures, self.batch_size), self.callers)
        return clip_features(chain.from_iterable(embedded), spans)


@dataclass(frozen=True)
class VideoEncoder:
    name: str
    crop: Callable[[np.ndarray], np.ndarray]
    """A picture -> the (side, side, 3) RGB bytes of it that the network sees."""
    embed: Callable[[list[np.ndarray]], list[np.ndarray]]
    """(FRAMES, side, side, 3) -> (channels,), for each of a batch."""
    batch_size: int

    def __call__(self, pictures: Iterable[np.ndarray], spans: np.ndarray) -> Iterator[np.ndarray]:
        """(channels,) for each span."""
        clips = (evenly(clip, FRAMES) for clip in clip_samples(map(self.crop, pictures), spans))
        return chain.from_iterable(in_threads(self.embed, batches(clips, self.batch_size), 1))
