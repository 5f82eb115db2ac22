"""A video -> a copy that browsers play, on the captions' clock, and a picture of it."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from courtside.files import atomic
from courtside.progress import Progress
from courtside.report.site import MEDIA_FPS
from courtside.settings.section import Compute
from courtside.stages.decode import decode
from courtside.video.picture import resized
from courtside.video.reader import SampledVideo
from courtside.video.sound import has_sound, read_sound
from courtside.video.writer import write_video

POSTER_SIZE = 480


def preview(
    video: Path,
    output: Path,
    poster: Path,
    size: int = 960,
    start: float = 0.0,
    end: float | None = None,
    sound: bool = True,
    compute: Compute = Compute(),
) -> None:
    """It is never larger than the video."""
    with tempfile.TemporaryDirectory() as folder:
        decode(
            video,
            frames := Path(folder, "frames.h5"),
            MEDIA_FPS,
            compute=compute,
            start=start,
            end=end,
        )
        source = SampledVideo(video, frames)
    longest = min(size, max(source.header.width, source.header.height))
    progress = Progress(f"copy of {video.name}", len(source.time))

    def pictures() -> Iterator[np.ndarray]:
        for done, picture in enumerate(source.pictures(longest, compute.threads)):
            if done == len(source.time) // 3:
                with atomic(poster) as partial:
                    Image.fromarray(resized(picture, POSTER_SIZE)).save(partial)
            progress.reach(done)
            yield picture

    heard = read_sound(video, start, len(source.time) / MEDIA_FPS)
    write_video(
        output,
        pictures(),
        MEDIA_FPS,
        compute.threads,
        heard if sound and has_sound(video) else None,
    )
