"""The one source of pictures for every stage."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

import av
import numpy as np

from courtside.cache.records import Breaks, Frames, Stamps
from courtside.cache.store import Cache
from courtside.cache.timeline import EARLY
from courtside.video.bars import without_bars
from courtside.video.decoder import BrokenVideo, Decoder
from courtside.video.fingerprint import fingerprint
from courtside.video.picture import PictureMaker, fit
from courtside.video.window import picture_within

Pictures = Generator[np.ndarray, None, None]


class View(NamedTuple):
    """The pictures that one reader wants."""

    keys: np.ndarray
    """Rising time stamps, or frames' numbers in a video without. Each gets the frame then shown."""
    size: tuple[int, int]
    crop: Callable[[np.ndarray, int], np.ndarray] | None = None
    """A picture and its place in `keys` -> all that is kept of it."""
    window: Callable[[int], np.ndarray] | None = None
    """That place -> the box, in fractions, outside which the reader needs nothing."""


class SampledVideo:
    """A video, seen through the index in its `frames.h5`."""

    def __init__(self, video: Path, frames: Path, breaks: Path | None = None) -> None:
        cache = Cache(frames)
        self.path, self.header, self.time = video, cache.header, cache.time
        if self.header.status == "broken":
            raise BrokenVideo(video, self.header.problem)
        if fingerprint(video) != self.header.fingerprint:
            cause = f"it is missing, or is not the video that {frames} was made from"
            raise BrokenVideo(video, f"{cause}. Run the workflow again to index it")
        self.index, self._has_stamps = cache.read(Frames), cache.holds(Stamps)
        self._keys = (
            cache.read(Stamps).source_stamp if self._has_stamps else self.index.source_frame
        )
        self.is_break = (
            Cache(breaks).read(Breaks).is_break if breaks else np.zeros(len(self.time), bool)
        )

    def __repr__(self) -> str:
        return f"SampledVideo({self.path}, {self.header})"

    def size(self, longest: int | None = None) -> tuple[int, int]:
        size = self.header.width, self.header.height
        return fit(*size, longest) if longest else size

    def view(self, longest: int | None = None, first: int = 0) -> View:
        """Every sample from `first` on, with this longer side. None: as in the video."""
        return View(self._keys[first:], self.size(longest))

    def view_at(self, times: np.ndarray, longest: int | None = None) -> View:
        """The frames that show at these rising times, also between the samples."""
        shown, first = np.unique(self.index.source_time, return_index=True)
        with Decoder(self.path) as decoder:
            key_seconds = float(decoder.time_base) if self._has_stamps else decoder.frame_length
        beyond = (times + EARLY - shown[-1]).clip(0) / key_seconds
        return View(np.interp(times + EARLY, shown, self._keys[first]) + beyond, self.size(longest))

    def view_of(self, samples: np.ndarray, longest: int | None = None) -> View:
        return View(self._keys[samples], self.size(longest))

    def sample_from(self, frame: av.VideoFrame) -> int | None:
        """The first that shows this frame or a later one. None outside them, or without stamps."""
        if (
            self._has_stamps
            and frame.pts is not None
            and self._keys[0] <= frame.pts <= self._keys[-1]
        ):
            return int(np.searchsorted(self._keys, frame.pts))
        return None

    def pictures(self, longest: int | None = None, threads: int = 1, first: int = 0) -> Pictures:
        """One upright (height, width, 3) RGB picture a sample, with this longest side if given.

        A frame that stays on screen for several samples is the same array each time.
        """
        [pictures] = self.share([self.view(longest, first)], threads)
        return pictures

    def share(self, views: Sequence[View], threads: int = 1) -> list[Pictures]:
        """The pictures of each view, from one decoding. Read them in step, or close the others."""
        keys = np.concatenate([view.keys for view in views])
        order = np.argsort(keys, kind="stable")
        readers = np.repeat(range(len(views)), [len(view.keys) for view in views])[order]
        places = np.concatenate([np.arange(len(view.keys)) for view in views])[order]
        queues = [deque[np.ndarray]() for _ in views]
        # A stream that is closed lets go of its queue, and is then no longer fed.
        waiting = WeakValueDictionary(enumerate(queues))
        makers = {view.size: PictureMaker(*view.size) for view in views}

        def feed() -> Iterator[None]:
            latest, pictures = None, dict[tuple[int, int], np.ndarray]()
            frames = self._frames(keys[order], threads)
            for reader, place, frame in zip(readers, places, frames, strict=False):
                if frame is not latest:
                    latest, shown, pictures = frame, without_bars(frame, self.header.bars), {}
                if reader in waiting:
                    _, size, crop, window = views[reader]
                    if size in pictures:
                        picture = pictures[size]
                    elif window:
                        picture = picture_within(shown, makers[size], window(place))
                    else:
                        picture = pictures[size] = makers[size].undistorted(shown)
                    waiting[reader].append(crop(picture, place) if crop else picture)
                yield

        def stream(view: View, queue: deque[np.ndarray]) -> Pictures:
            for count in range(len(view.keys)):
                while not queue:
                    if next(feeding, True):
                        cause = f"it gave {count} of the {len(view.keys)} frames in its index"
                        raise BrokenVideo(self.path, f"{cause}. Delete its frames.h5 and run again")
                yield queue.popleft()

        feeding = feed()
        return list(map(stream, views, queues))

    def _frames(self, keys: np.ndarray, threads: int) -> Iterator[av.VideoFrame]:
        """One for each key. It ends early where the video does not match its index."""
        wanted, are_samples = deque(keys.tolist()), np.isin(keys, self._keys).all()
        # Most threads are for the pictures. Damage decodes the same way only on one.
        with Decoder(self.path, -(-threads // 2) if self._has_stamps else 1) as decoder:
            frames = decoder.only(list(wanted)) if self._has_stamps else iter(decoder)
            latest, key = None, 0
            for number, frame in enumerate(frames):
                key = (frame.pts or 0) if self._has_stamps else number
                while wanted and wanted[0] <= key:
                    if (is_past := wanted.popleft() < key) and are_samples:
                        return
                    yield latest if is_past and latest else frame
                if not wanted:
                    return
                latest = frame
            if latest and key >= self._keys[-1]:
                yield from repeat(latest, len(wanted))
