"""Video -> `scoreboard.h5`: the score, the period and the game clock that its graphic shows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from courtside.cache.parts import ROWS, Parts, provenance_of
from courtside.cache.records import Graphic, Scoreboard
from courtside.cache.store import Row, stack, write_cache
from courtside.loaded import kept_loaded
from courtside.perception.geometry import WHOLE_PICTURE
from courtside.perception.scoreboard.follower import SIZE, UNREAD, ScoreboardFollower
from courtside.perception.scoreboard.steadying import steady
from courtside.perception.text import TextReader
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.video.reader import SampledVideo, View

_load = kept_loaded(TextReader)


@PictureStage
def scoreboard(
    video: Path,
    frames: Path,
    output: Path,
    compute: Compute = Compute(),
    breaks: Path | None = None,
) -> Work:
    source, reader = SampledVideo(video, frames, breaks), _load(compute)
    part, follower = 0, ScoreboardFollower(reader)

    def view(first: int) -> View:
        samples = first + np.flatnonzero(~source.is_break[first:])

        def window(place: int) -> np.ndarray:
            sample = samples[place]
            is_ignored = sample // ROWS == part and follower.ignores(source.time[sample])
            return WHOLE_PICTURE * (not is_ignored)

        return source.view_of(samples, SIZE)._replace(window=window)

    def rows(pictures: Iterator[np.ndarray], first: int) -> Iterator[Row]:
        nonlocal part, follower
        for sample in range(first, len(source.time)):
            # Each part starts afresh, so that it does not matter where a job begins.
            if sample // ROWS != part:
                part, follower = sample // ROWS, ScoreboardFollower(reader)
            is_break = source.is_break[sample]
            reading = UNREAD if is_break else follower(next(pictures), source.time[sample])
            yield reading, Graphic(follower.box * (reading is not UNREAD))

    def finish(parts: Parts) -> None:
        raw = stack(row for part in parts.caches() for row in part.samples(Scoreboard))
        boxes = stack(row for part in parts.caches() for row in part.samples(Graphic))
        with write_cache(output, parts.header, source.time) as cache:
            cache.extend(steady(raw, source.header.fps))
            cache.extend(boxes)
            cache.note(**provenance_of(parts.caches()))
        parts.discard()

    parts = Parts(
        output,
        derive(source.header, "scoreboard"),
        source.time,
        [frames, breaks, compute.precision],
    )
    return Work(source, parts, view, rows, {"backend": str(reader)}, compute.threads, finish=finish)
