"""The hoops through a video of any length, as steady crops, a block at a time."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.records import Hoops
from courtside.cache.timeline import runs
from courtside.perception.hoop.crops import FPS, bounds, cut, steadied
from courtside.video.reader import SampledVideo, View

BLOCK_SAMPLES = 160
MARGIN_FRAMES, MIN_FRAMES = 40, 12
MIN_RING_PIXELS = 5
"""In the source. A ball in a narrower ring is lost in compression."""
MAX_SIDE = 1920


class HoopView(NamedTuple):
    first: int
    """Counted at FPS from the first sample."""
    crops: np.ndarray


class Watch:
    """`first` is always the first sample of a block."""

    def __init__(self, source: SampledVideo, hoops: Hoops) -> None:
        self._source = source
        times = np.arange(round(source.time[-1] * FPS) + 1) / FPS
        self._rings, self._names = _in_each_frame(source, hoops, times)
        self.ahead_seconds = BLOCK_SAMPLES / source.header.fps + (MARGIN_FRAMES + 1) / FPS

    def view(self, first: int) -> View:
        """For each frame that shows a hoop, the crops of its hoops."""
        frames = self._wanted(first)
        view = self._source.view_at(frames / FPS, min(max(self._source.size()), MAX_SIDE))

        def rings(place: int) -> np.ndarray:
            in_view = self._rings[frames[place], self._names[frames[place]] != NONE]
            return in_view * [*view.size, view.size[0]]

        def crop(picture: np.ndarray, place: int) -> np.ndarray:
            return np.array([cut(picture, ring) for ring in rings(place)])

        return view._replace(crop=crop, window=lambda n: bounds(rings(n)) / np.tile(view.size, 2))

    def blocks(
        self, cropped: Iterator[np.ndarray], first: int
    ) -> Iterator[tuple[slice, list[HoopView]]]:
        """Each block of samples, with the unbroken views of hoops in and around it."""
        names, waiting = self._names, deque(self._wanted(first).tolist())
        crops: dict[tuple[int, int], np.ndarray] = {}
        for start in range(first, len(self._source.time), BLOCK_SAMPLES):
            frames, views = self._frames_around(start), []
            crops = {key: crop for key, crop in crops.items() if key[1] in frames}
            while waiting and waiting[0] < frames.stop:
                number = waiting.popleft()
                keys = ((name, number) for name in names[number] if name != NONE)
                crops.update(zip(keys, next(cropped), strict=True))
            for name in dict.fromkeys(name for name, _ in crops):
                for run in runs(in_view := (names[frames.start : frames.stop] == name).any(1)):
                    if in_view[run.start] and len(stretch := frames[run]) >= MIN_FRAMES:
                        views.append(
                            HoopView(stretch.start, steadied([crops[name, n] for n in stretch]))
                        )
            yield slice(start, start + BLOCK_SAMPLES), views

    def views(self) -> Iterator[HoopView]:
        """Of the whole video, from a decoding of their own."""
        [cropped] = self._source.share([self.view(0)])
        return (view for _, views in self.blocks(cropped, 0) for view in views)

    def _frames_around(self, first: int) -> range:
        time = self._source.time[first : first + BLOCK_SAMPLES]
        start, stop = np.rint(time[[0, -1]] * FPS).astype(int).tolist()
        return range(max(start - MARGIN_FRAMES, 0), min(stop + MARGIN_FRAMES + 1, len(self._names)))

    def _wanted(self, first: int) -> np.ndarray:
        frames = np.flatnonzero((self._names != NONE).any(1))
        return frames[frames >= self._frames_around(first).start]


def _in_each_frame(
    source: SampledVideo, hoops: Hoops, time: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(frames, hoops, 3) rings, and a number for each hoop that changes at a cut, or NONE."""
    shot, place = source.index.shot, (time * source.header.fps).round(6).clip(max=len(hoops) - 1)
    names = hoops.hoop_track * (shot.max() + np.int64(1)) + shot[:, None]
    is_large = hoops.hoop_ring[..., 2] * source.header.width >= MIN_RING_PIXELS
    names = np.where((hoops.hoop_track != NONE) & is_large, names, NONE)
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    same = names[before, :, None] == names[after, None]
    earlier, later = hoops.hoop_ring[before], hoops.hoop_ring[after[:, None], same.argmax(2)]
    rings = earlier + (place - before)[:, None, None] * (later - earlier)
    return rings, np.where(same.any(2), names[before], NONE)
