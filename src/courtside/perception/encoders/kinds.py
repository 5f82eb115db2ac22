"""The two ways from pictures to clip features: a picture at a time, or a clip at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from courtside.perception.clips import clip_features, clip_samples, evenly

FRAMES = 16
"""How many pictures a 3D network reads."""


@dataclass(frozen=True)
class ImageEncoder:
    embed: Callable[[np.ndarray], np.ndarray]
    """(height, width, 3) RGB bytes -> (channels,)."""
    describe: Callable[[], str]
    """Asked late, because the precision is settled on the first pictures."""

    def __str__(self) -> str:
        return self.describe()

    def __call__(self, pictures: Iterable[np.ndarray], spans: np.ndarray) -> Iterator[np.ndarray]:
        """(2 * channels,) for each span."""
        return clip_features(map(self.embed, pictures), spans)


@dataclass(frozen=True)
class VideoEncoder:
    crop: Callable[[np.ndarray], np.ndarray]
    """A picture -> the (side, side, 3) RGB bytes of it that the network sees."""
    embed: Callable[[np.ndarray], np.ndarray]
    """(FRAMES, side, side, 3) -> (channels,)."""
    describe: Callable[[], str]

    def __str__(self) -> str:
        return self.describe()

    def __call__(self, pictures: Iterable[np.ndarray], spans: np.ndarray) -> Iterator[np.ndarray]:
        """(channels,) for each span."""
        for clip in clip_samples(map(self.crop, pictures), spans):
            yield self.embed(evenly(clip, FRAMES))
