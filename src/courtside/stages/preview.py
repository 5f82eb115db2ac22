"""A video -> a copy that browsers play, on the captions' clock, and a picture of it."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from courtside.files import atomic
from courtside.progress import Progress
from courtside.settings.section import Compute
from courtside.stages.decode import decode
from courtside.video.picture import resized
from courtside.video.reader import SampledVideo
from courtside.video.sound import has_sound, read_sound
from courtside.video.writer import MEDIA_FPS, write_video

POSTER_PIXELS = 480


def preview(
    video: Path,
    output: Path,
    poster: Path,
    size: int = 960,
    start: float = 0.0,
    end: float | None = None,
    sound: bool = False,
    compute: Compute = Compute(),
    frames: Path | None = None,
) -> None:
    """It is never larger than the video, which must be the one that `frames` indexes."""
    if frames:
        SampledVideo(video, frames)
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "frames.h5")
        decode(video, index, MEDIA_FPS, compute=compute, start=start, end=end)
        source = SampledVideo(video, index)
    longest = min(size, max(source.header.width, source.header.height))
    progress = Progress(f"copy of {video.name}", len(source.time))

    def pictures() -> Iterator[np.ndarray]:
        for done, picture in enumerate(source.pictures(longest, compute.threads)):
            if done == len(source.time) // 3:
                with atomic(poster) as partial:
                    Image.fromarray(resized(picture, POSTER_PIXELS)).save(partial)
            progress.reach(done)
            yield picture

    seconds = len(source.time) / MEDIA_FPS
    track = read_sound(video, start, seconds) if sound and has_sound(video) else None
    write_video(output, pictures(), MEDIA_FPS, compute.threads, track, tagged=True)
