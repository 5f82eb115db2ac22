"""The hoops through a video of any length, as steady crops, a block at a time."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.records import Hoops
from courtside.cache.timeline import runs
from courtside.perception.hoop.crops import FPS, cut, steadied
from courtside.video.picture import PictureMaker, fit
from courtside.video.reader import SampledVideo

BLOCK_SAMPLES = 160
MARGIN_FRAMES, MIN_FRAMES = 40, 12
MIN_RING_PIXELS = 5
"""In the source. A ball in a narrower ring is lost in compression."""
MAX_SIDE = 1920


class View(NamedTuple):
    first: int
    """Counted at FPS from the first sample."""
    crops: np.ndarray


def watch(
    source: SampledVideo, hoops: Hoops, first: int, threads: int
) -> Iterator[tuple[slice, list[View]]]:
    """Each block of samples from `first` on, with the unbroken views of hoops in and around it."""
    header, time = source.header, source.time
    size = fit(header.width, header.height, min(max(header.width, header.height), MAX_SIDE))
    frame_time = np.arange(round(time[-1] * FPS) + 1) / FPS
    rings, names = _in_each_frame(source, hoops, frame_time)

    def frames_of(block: slice) -> range:
        start, stop = np.rint(time[[block.start, block.stop - 1]] * FPS).astype(int).tolist()
        return range(max(start - MARGIN_FRAMES, 0), min(stop + MARGIN_FRAMES + 1, len(names)))

    starts = range(first, len(time), BLOCK_SAMPLES)
    blocks = [slice(start, min(start + BLOCK_SAMPLES, len(time))) for start in starts]
    wanted, maker = np.flatnonzero((names != NONE).any(1)), PictureMaker(*size)
    wanted = wanted[wanted >= frames_of(blocks[0]).start]
    decoded, waiting = source.frames_at(frame_time[wanted], threads), deque(wanted.tolist())
    crops: dict[tuple[int, int], np.ndarray] = {}
    for block in blocks:
        frames, views = frames_of(block), []
        crops = {key: crop for key, crop in crops.items() if key[1] in frames}
        while waiting and waiting[0] < frames.stop:
            number, picture = waiting.popleft(), maker.undistorted(next(decoded))
            for name, ring in zip(names[number], rings[number], strict=True):
                if name != NONE:
                    crops[name, number] = cut(picture, ring * [*size, size[0]])
        for name in dict.fromkeys(name for name, _ in crops):
            for run in runs(in_view := (names[frames.start : frames.stop] == name).any(1)):
                if in_view[run.start] and len(stretch := frames[run]) >= MIN_FRAMES:
                    views.append(View(stretch.start, steadied([crops[name, n] for n in stretch])))
        yield block, views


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
