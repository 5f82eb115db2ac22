"""Where clip features come from: our `clips.h5` caches, or users' own files."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from courtside.cache.records import Clips
from courtside.cache.resampling import resample
from courtside.cache.store import Cache
from courtside.corpus.feature_files import UnusableFeatures
from courtside.corpus.imported import FeatureImport, Stream
from courtside.errors import CourtsideError
from courtside.settings.data import ImportedFeatures

Source = Callable[[str], list[Stream]]
"""A video -> each kind of its features."""


def open_source(features: Path | ImportedFeatures, videos: Iterable[str]) -> Source:
    if isinstance(features, Path):
        return partial(_read_cached, features)
    files = FeatureImport(features)
    files.name(videos)
    return partial(_read_imported, files)


def _read_cached(folder: Path, video: str) -> list[Stream]:
    cache = Cache(folder / video / "clips.h5")
    return [Stream(cache.read(Clips).features, cache.time, str(cache.path))]


def _read_imported(files: FeatureImport, video: str) -> list[Stream]:
    try:
        return files.read(video)
    except UnusableFeatures as error:
        raise CourtsideError(f"{video}: {error}.") from error


def read_steps(
    source: Source, video: str, duration: float, length: int, widths: tuple[int, ...]
) -> Tensor:
    """(length, sum of widths): the video's kinds of feature, aligned in time and joined."""
    streams = source(video)
    if (actual := tuple(stream.values.shape[1] for stream in streams)) != widths:
        places = " and ".join(stream.place for stream in streams)
        raise CourtsideError(
            f"The features in {places} are {' + '.join(map(str, actual))} wide, but the model "
            f"reads {' + '.join(map(str, widths))}. Give it the kinds that it learned, in order."
        )
    steps = [resample(s.times(duration), s.values, duration, length) for s in streams]
    return torch.from_numpy(np.concatenate(steps, 1))
