"""courtside from Python: narrate a video, and open its caches."""

import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from courtside.cache.store import Cache, Header
from courtside.corpus.captions import Captions
from courtside.errors import CourtsideError
from courtside.stages.table import VIDEO_STAGES, narration_caches

File = str | os.PathLike[str]


def narrate(video: File, caches: File | None = None, **settings: Any) -> Captions:
    """Tell what happens in one video. `settings` are those of config.yaml, as in `start="1:30"`.

    `caches` names a folder to keep all of them in. They are made afresh each time: only the
    workflow reuses them.
    """
    from courtside.corpus.game_files import find_games, read_setup
    from courtside.game.assembly import draft_game
    from courtside.game.record import captions_of
    from courtside.runner.extraction import extract
    from courtside.runner.resources import threads_each
    from courtside.settings.loading import load_settings
    from courtside.stages.game import corrected, read_footage

    if not (path := Path(video).expanduser()).is_file():
        raise CourtsideError(f"{path} is not a file. For a folder, use `courtside run`.")
    defaults = {"checkpoint": "shipped", "threads": threads_each(os.cpu_count() or 1, 1)}
    stated = load_settings(defaults | settings | {"videos": path})
    assert stated.checkpoint
    [found] = find_games(path.absolute().parent, {path.stem: path.name}).values()
    setup = read_setup(found.file, stated.captions.teams)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(caches or Path(scratch, path.name)).absolute()
        extract(path, folder, stated, () if caches else narration_caches(stated))
        # It brings torch, whose memory would come on top of the detector's.
        from courtside.stages.predict import caption_video, narrate_video

        arguments = folder, stated.checkpoint, stated.captions, stated.compute, stated.model
        if not stated.spec.game_caches:
            return replace(caption_video(*arguments), video=path.stem)
        footage = read_footage(
            {path.stem: (path.name, folder)}, {path.stem: narrate_video(*arguments)}
        )
    game = corrected(
        draft_game(path.stem, footage, setup),
        stated.corrections if "corrections" in settings else None,
    )
    return captions_of(game, path.stem, stated.model)


RECORDS = {
    name: (stage.cache, record) for stage in VIDEO_STAGES for name, record in stage.records.items()
}
"""Each record's cache and class."""


@dataclass(frozen=True)
class Features:
    """One video's caches. Each record is read from disk when it is asked for."""

    folder: Path
    start: float = 0.0
    end: float = np.inf

    def __getattr__(self, name: str) -> Any:
        if name not in RECORDS:
            raise AttributeError(f"There is no record `{name}`. Records: {', '.join(RECORDS)}.")
        file, record = RECORDS[name]
        cache = Cache(self.folder / f"{file}.h5")
        return cache.read(record, cache.between(self.start, self.end))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *RECORDS]

    def between(self, start: float, end: float) -> Self:
        """Only the samples from `start` up to `end`, in the caches' seconds."""
        return type(self)(self.folder, max(start, self.start), min(end, self.end))

    @property
    def header(self) -> Header:
        return Cache(self.folder / "frames.h5").header

    @property
    def time(self) -> np.ndarray:
        """Of the rows of every record but `clips`."""
        return self._time("frames")

    @property
    def clip_time(self) -> np.ndarray:
        return self._time("clips")

    def _time(self, name: str) -> np.ndarray:
        cache = Cache(self.folder / f"{name}.h5")
        return cache.time[cache.between(self.start, self.end)]


def open_features(folder: File) -> Features:
    """`folder` is one such as results/features/ID."""
    if not ((folder := Path(folder)) / "frames.h5").exists():
        raise CourtsideError(f"{folder} has no frames.h5. Name one such as results/features/ID.")
    return Features(folder)
