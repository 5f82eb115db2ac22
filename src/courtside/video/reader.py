"""The one source of pictures for every stage."""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

import av
import numpy as np

from courtside.cache.records import Frames, Stamps
from courtside.cache.store import Cache
from courtside.cache.timeline import EARLY
from courtside.video.decoder import BrokenVideo, Decoder
from courtside.video.fingerprint import fingerprint
from courtside.video.picture import PictureMaker, fit

Pictures = Generator[np.ndarray, None, None]


class View(NamedTuple):
    longest: int | None = None
    """The pictures' longer side. None: as in the video."""
    first: int = 0
    """The sample to begin with."""


class SampledVideo:
    """A video, seen through the index in its `frames.h5`."""

    def __init__(self, video: Path, frames: Path) -> None:
        cache = Cache(frames)
        self.path, self.header, self.time = video, cache.header, cache.time
        if self.header.status == "broken":
            raise BrokenVideo(video, self.header.problem)
        if fingerprint(video) != self.header.fingerprint:
            cause = f"it is missing, or is not the video that {frames} was made from"
            raise BrokenVideo(video, f"{cause}. Run the workflow again to index it")
        self.index = cache.read(Frames)
        self._stamps = cache.read(Stamps).source_stamp if cache.holds(Stamps) else None

    def pictures(self, longest: int | None = None, threads: int = 1, first: int = 0) -> Pictures:
        """One upright (height, width, 3) RGB picture a sample, with this longest side if given.

        A frame that stays on screen for several samples is the same array each time.
        """
        [pictures] = self.share([View(longest, first)], threads)
        return pictures

    def share(self, views: Sequence[View], threads: int = 1) -> list[Pictures]:
        """The pictures of each view, from one decoding. Read them in step, or close the others."""
        frames = self._frames(min(view.first for view in views), threads)
        queues = [deque[av.VideoFrame]() for _ in views]
        # A stream that is closed lets go of its queue, and is then no longer fed.
        waiting = WeakValueDictionary(enumerate(queues))
        size = self.header.width, self.header.height

        def fetch(wanted: int) -> None:
            sample, frame = next(frames, (wanted, None))
            if frame is None:
                cause = f"it gave {sample} of the {len(self.time)} frames in its index"
                raise BrokenVideo(self.path, f"{cause}. Delete its frames.h5 and run again")
            for number, queue in waiting.items():
                if sample >= views[number].first:
                    queue.append(frame)

        def stream(view: View, queue: deque[av.VideoFrame]) -> Pictures:
            maker = PictureMaker(*(fit(*size, view.longest) if view.longest else size))
            shown = None
            for sample in range(view.first, len(self.time)):
                while not queue:
                    fetch(sample)
                if (frame := queue.popleft()) is not shown:
                    shown, picture = frame, maker.undistorted(frame)
                yield picture

        return list(map(stream, views, queues))

    def frames_at(self, times: np.ndarray, threads: int = 1) -> Iterator[av.VideoFrame]:
        """The frame that shows at each of these rising times, also between the samples."""
        if not len(times):
            return
        keys = self.index.source_frame if self._stamps is None else self._stamps
        shown, first = np.unique(self.index.source_time, return_index=True)
        wanted = deque(np.interp(times + EARLY, shown, keys[first]).tolist())
        start = keys[np.searchsorted(keys, wanted[0], side="right") - 1]
        with Decoder(self.path, 1 if self._stamps is None else threads) as decoder:
            latest = None
            for number, frame in enumerate(
                decoder if self._stamps is None else decoder.since(start)
            ):
                key = number if self._stamps is None else frame.pts or 0
                while wanted and wanted[0] < key:
                    wanted.popleft()
                    yield latest or frame
                if not wanted:
                    return
                latest = frame
        if latest is None or key < wanted[-1]:
            cause = "it ends before its index does. Delete its frames.h5 and run again"
            raise BrokenVideo(self.path, cause)
        yield from [latest] * len(wanted)

    def _frames(self, first: int, threads: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Each sample from `first` on, with its frame."""
        keys = self.index.source_frame if self._stamps is None else self._stamps
        sample = first
        # Most threads are for the pictures. Damage decodes the same way only on one.
        with Decoder(self.path, 1 if self._stamps is None else -(-threads // 2)) as decoder:
            frames = decoder if self._stamps is None else decoder.only(keys[first:].tolist())
            for number, frame in enumerate(frames):
                key = number if self._stamps is None else frame.pts
                while sample < len(keys) and keys[sample] == key:
                    yield sample, frame
                    sample += 1
