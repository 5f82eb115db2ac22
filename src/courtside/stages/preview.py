"""A video -> a copy that browsers play, on the captions' clock, and a picture of it."""

import shutil
from collections import deque
from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path

import numpy as np
from PIL import Image

from courtside.cache.parts import Parts
from courtside.cache.store import Cache, Row
from courtside.cache.timeline import sample_times
from courtside.files import atomic
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.video.reader import SampledVideo
from courtside.video.remux import can_remux, remux
from courtside.video.sound import has_sound, read_sound
from courtside.video.writer import MEDIA_FPS, writing_video

POSTER_PIXELS, USUAL_SIZE = 480, 960


@PictureStage
def preview(
    video: Path,
    frames: Path,
    output: Path,
    poster: Path,
    size: int | None = None,
    start: float = 0.0,
    end: float | None = None,
    sound: bool = False,
    compute: Compute = Compute(),
) -> Work:
    """It is never larger than the video. Its one part has empty rows, and the copy beside it."""
    source = SampledVideo(video, frames)
    header = derive(source.header, "preview", size=size, sound=sound)
    parts = Parts(frames.with_name("preview"), header, source.time, [frames], rows=len(source.time))
    copies_packets = is_copied(video, frames, size, start, end, sound)
    times = sample_times(source.header.duration, MEDIA_FPS)
    view = source.view_at(
        times[:0] if copies_packets else times, min(size or USUAL_SIZE, max(source.size()))
    )

    def rows(pictures: Iterator[np.ndarray], _first: int) -> Iterator[Row]:
        is_audible, seconds = sound and has_sound(video), len(times) / MEDIA_FPS
        track = read_sound(video, source.header.start, seconds) if is_audible else None
        steps = writing_video(
            parts.beside(".mp4"), pictures, MEDIA_FPS, compute.threads, track, tagged=True
        )
        for count in np.diff(np.searchsorted(times, source.time)):
            deque(islice(steps, count), 0)
            yield ()
        deque(steps, 0)
        yield ()

    def finish(parts: Parts) -> None:
        if copies_packets:
            remux(video, output, sound=sound)
        else:
            with atomic(output) as partial:
                shutil.copyfile(parts.beside(".mp4"), partial)
        parts.discard()
        _write_poster(source, poster)

    return Work(
        source,
        parts,
        lambda _: view,
        (lambda *_: repeat(())) if copies_packets else rows,
        {},
        compute.threads,
        finish=finish,
    )


def is_copied(
    video: Path, frames: Path, size: int | None, start: float, end: float | None, sound: bool
) -> bool:
    """Whether its packets go into the report as they are."""
    header = Cache(frames).header
    fits = size is None or max(header.width, header.height) <= size
    return fits and not (start or end) and can_remux(video, frames, sound=sound)


def _write_poster(source: SampledVideo, poster: Path) -> None:
    [[picture]] = source.share([source.view_of(np.array([len(source.time) // 3]), POSTER_PIXELS)])
    with atomic(poster) as partial:
        Image.fromarray(picture).save(partial)
