"""Where the dense captioner's features come from: our `clips.h5` caches, or users' own files."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from courtside.cache.records import Clips
from courtside.cache.resampling import resample
from courtside.cache.store import Cache
from courtside.corpus.feature_files import UnusableFeatures
from courtside.corpus.imported import FeatureImport, Stream
from courtside.corpus.manifest import imported_fingerprint
from courtside.errors import CourtsideError
from courtside.settings.data import ImportedFeatures
from courtside.training.examples import clip_layout


class Source(Protocol):
    def read(self, video: str) -> list[Stream]: ...

    def layout(self, video: str) -> dict[str, Any]:
        """The settings that must be the same wherever one model is trained and used."""

    def fingerprint(self, video: str, duration: float) -> str:
        """What tells the video from others, under any name."""

    def stamp(self) -> str:
        """What changes when any of the features do."""


def open_source(features: Path | ImportedFeatures, videos: Iterable[str]) -> Source:
    """`features` as a path holds a folder of caches for each video."""
    return Cached(features, videos) if isinstance(features, Path) else Imported(features, videos)


class Cached:
    def __init__(self, folder: Path, videos: Iterable[str]) -> None:
        self._caches = {video: Cache(folder / video / "clips.h5") for video in videos}

    def read(self, video: str) -> list[Stream]:
        cache = self._caches[video]
        return [Stream(cache.read(Clips).features, cache.time, str(cache.path))]

    def layout(self, video: str) -> dict[str, Any]:
        return clip_layout(self._caches[video].header)

    def fingerprint(self, video: str, duration: float) -> str:
        return self._caches[video].header.fingerprint

    def stamp(self) -> str:
        return repr([(c.header, c.path.stat().st_mtime_ns) for c in self._caches.values()])


class Imported:
    def __init__(self, features: ImportedFeatures, videos: Iterable[str]) -> None:
        self._files = FeatureImport(features)
        self._files.name(videos)

    def read(self, video: str) -> list[Stream]:
        try:
            return self._files.read(video)
        except UnusableFeatures as error:
            raise CourtsideError(f"{video}: {error}.") from error

    def layout(self, video: str) -> dict[str, Any]:
        return {}

    def fingerprint(self, video: str, duration: float) -> str:
        return imported_fingerprint(video, duration)

    def stamp(self) -> str:
        return self._files.stamp()


def read_steps(
    source: Source, video: str, duration: float, length: int, widths: tuple[int, ...]
) -> Tensor:
    """(length, sum of widths): the video's kinds of feature, aligned in time and joined."""
    streams = source.read(video)
    if (found := tuple(stream.values.shape[1] for stream in streams)) != widths:
        places = " and ".join(stream.place for stream in streams)
        raise CourtsideError(
            f"The features in {places} are {' + '.join(map(str, found))} wide, but the model reads "
            f"{' + '.join(map(str, widths))}. Give it the kinds that it was trained on, in order."
        )
    steps = [resample(s.times(duration), s.values, duration, length) for s in streams]
    return torch.from_numpy(np.concatenate(steps, 1))
