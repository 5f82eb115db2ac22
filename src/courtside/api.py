"""courtside from Python: narrate a video, and open its caches."""

import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np

from courtside.cache import records
from courtside.cache.store import Cache, Header
from courtside.corpus.captions import Captions, read_captions
from courtside.errors import CourtsideError

File = str | os.PathLike[str]
R = TypeVar("R", bound=records.Record)


def narrate(video: File, caches: File | None = None, **settings: Any) -> Captions:
    """Tell what happens in one video. `settings` are those of config.yaml, as in `start="1:30"`.

    `caches` names a folder to keep them in. They are made afresh each time: the workflow is what
    reuses them.
    """
    from courtside.perception.backends import find_pretrained, needed_downloads
    from courtside.settings.loading import load_settings
    from courtside.stages.caption import caption
    from courtside.stages.extraction import extract

    if not (path := Path(video).expanduser()).is_file():
        raise CourtsideError(f"{path} is not a file. For a folder, use `courtside run`.")
    defaults = {"checkpoint": "shipped", "threads": min(os.cpu_count() or 1, 8)}
    stated = load_settings(defaults | settings | {"videos": path})
    assert stated.checkpoint
    for name in needed_downloads(stated):
        find_pretrained(name).fetch()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(caches or Path(scratch, "caches")).absolute()
        extract(path, folder, stated)
        told = Path(scratch, "captions.json")
        caption(folder, stated.checkpoint, told, stated.captions, stated.compute, stated.model)
        return replace(read_captions(told), video=path.stem)


class _Stored(Generic[R]):
    def __init__(self, file: str, kind: type[R]) -> None:
        self._file, self._kind = file, kind

    def __get__(self, video: "Features", _owner: type) -> R:
        if video is None:
            return self  # As for help(Features).
        cache = Cache(video.folder / f"{self._file}.h5")
        return cache.read(self._kind, cache.between(video.start, video.end))


@dataclass(frozen=True)
class Features:
    """One video's caches. Each record is read from disk when it is asked for."""

    folder: Path
    start: float = 0.0
    end: float = np.inf

    frames = _Stored("frames", records.Frames)
    detections = _Stored("detections", records.Detections)
    class_map = _Stored("detections", records.ClassMap)
    camera = _Stored("flow", records.CameraMotion)
    flow = _Stored("flow", records.FlowField)
    entities = _Stored("entities", records.Entities)
    poses = _Stored("poses", records.Poses)
    descriptors = _Stored("descriptors", records.Descriptors)
    regions = _Stored("regions", records.Regions)
    clips = _Stored("clips", records.Clips)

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


RECORDS = [name for name, own in vars(Features).items() if isinstance(own, _Stored)]


def open_features(folder: File) -> Features:
    """`folder` is one such as results/features/ID."""
    if not ((folder := Path(folder)) / "frames.h5").exists():
        raise CourtsideError(f"{folder} has no frames.h5. Name one such as results/features/ID.")
    return Features(folder)
