"""Chosen plays as one video, cut from a report's copies."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from courtside.corpus.events import Event
from courtside.errors import CourtsideError
from courtside.progress import Progress
from courtside.report.exports import Chosen
from courtside.report.site import MEDIA_FPS, media_file
from courtside.report.subtitles import write_subtitles
from courtside.video.decoder import Decoder
from courtside.video.sound import has_sound, read_sound
from courtside.video.writer import write_video


@dataclass
class _Cut:
    path: Path
    first: int
    after: int
    """In frames."""
    events: list[Event] = field(default_factory=list)


def write_highlights(path: Path, report: Path, chosen: Chosen, margin: float) -> None:
    """Plays whose margins meet are one cut. Subtitles are written beside the video."""
    cuts: list[_Cut] = []
    for video, play in chosen:
        if not (source := report / media_file(video.id)).exists():
            raise CourtsideError(f"{source} is missing, so nothing can be cut from {video.name}.")
        start, end = play.start - video.start, play.end - video.start
        first = int(max(start - margin, 0) * MEDIA_FPS)
        after = max(int(min(end + margin, video.duration) * MEDIA_FPS), first + 1)
        if not (cuts and cuts[-1].path == source and cuts[-1].first <= first <= cuts[-1].after):
            cuts.append(_Cut(source, first, after))
        cuts[-1].after = max(cuts[-1].after, after)
        cuts[-1].events.append(Event(start, end, play.sentence))

    said: list[Event] = []
    progress = Progress(path.name, sum(cut.after - cut.first for cut in cuts))

    def pictures() -> Iterator[np.ndarray]:
        shown, size = 0, None
        for cut in cuts:
            shift = (shown - cut.first) / MEDIA_FPS
            said.extend(replace(e, start=e.start + shift, end=e.end + shift) for e in cut.events)
            for picture in _pictures(cut):
                size = size or picture.size
                yield np.asarray(picture if picture.size == size else ImageOps.pad(picture, size))
                progress.reach(shown := shown + 1)

    def sound() -> Iterator[np.ndarray]:
        for cut in cuts:
            yield from read_sound(
                cut.path, cut.first / MEDIA_FPS, (cut.after - cut.first) / MEDIA_FPS
            )

    audible = any(map(has_sound, {cut.path for cut in cuts}))
    write_video(path, pictures(), MEDIA_FPS, sound=sound() if audible else None)
    write_subtitles(path.with_suffix(".srt"), said)


def _pictures(cut: _Cut) -> Iterator[Image.Image]:
    with Decoder(cut.path) as decoder:
        stamp = int(cut.first / decoder.time_base / MEDIA_FPS)
        frames = (frame for frame in decoder.since(stamp) if (frame.pts or 0) >= stamp)
        yield from (frame.to_image() for frame in islice(frames, cut.after - cut.first))
