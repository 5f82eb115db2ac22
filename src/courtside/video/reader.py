"""The one source of pictures for every stage."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from courtside.cache.records import Frames
from courtside.cache.store import Cache
from courtside.errors import CourtsideError
from courtside.video.decoder import BrokenVideo, Decoder
from courtside.video.fingerprint import fingerprint
from courtside.video.picture import PictureMaker, fit


class SampledVideo:
    """A video, seen through the index in its `frames.h5`."""

    def __init__(self, video: Path, frames: Path) -> None:
        cache = Cache(frames)
        self.path, self.header, self.time = video, cache.header, cache.time
        if self.header.status == "broken":
            raise BrokenVideo(video, self.header.problem)
        if fingerprint(video) != self.header.fingerprint:
            raise CourtsideError(
                f"{video} is missing, or is not the video that {frames} was made from. "
                "Run the workflow again to index it."
            )
        self.index = cache.read(Frames)

    def pictures(self, longest: int | None = None, threads: int = 1) -> Iterator[np.ndarray]:
        """One upright (height, width, 3) RGB picture a sample, with this longest side if given.

        A frame that stays on screen for several samples is the same array each time.
        """
        size = self.header.width, self.header.height
        make_picture = PictureMaker(*(fit(*size, longest) if longest else size))
        repeats = np.bincount(self.index.source_frame)
        given = 0
        with Decoder(self.path, threads) as decoder:
            for count, frame in zip(repeats, decoder, strict=False):
                if count:
                    yield from [make_picture(frame)] * count
                    given += count
        if given != len(self.time):
            raise CourtsideError(
                f"{self.path} gave {given} of the {len(self.time)} frames in its index. "
                "Delete its frames.h5 and run the workflow again."
            )
