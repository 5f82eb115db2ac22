"""Users' own features, read where they are: several kinds for each video, with their times."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from courtside.corpus.feature_files import TIMES, StoredArray, UnusableFeatures, find_features
from courtside.corpus.keys import match_keys
from courtside.settings.data import ImportedFeatures

LARGEST_VALUE = 1e12


@dataclass(frozen=True)
class Stream:
    """One kind of feature for one video."""

    values: np.ndarray
    """(rows, width)"""
    time: np.ndarray | None
    """(rows,) seconds, or None for rows that are spread evenly over the video."""
    place: str

    @property
    def end(self) -> float | None:
        """Half a row after the last row's time."""
        if self.time is None:
            return None
        return float(self.time[-1] + np.diff(self.time, prepend=-self.time[0])[-1] / 2)

    def times(self, duration: float) -> np.ndarray:
        even = (np.arange(len(self.values)) + 0.5) / len(self.values) * duration
        return even if self.time is None else self.time


class FeatureImport:
    def __init__(self, source: ImportedFeatures) -> None:
        """Entries with no video in common, such as a file for each split, are of one kind."""
        self.source = source
        self.kinds: list[dict[str, StoredArray]] = []
        self._rates: dict[Path, float] = {}
        self._patterns: list[Path] = []
        rates = np.broadcast_to(source.rate or 0, len(source.patterns))
        for pattern, rate in zip(source.patterns, rates, strict=True):
            arrays = find_features(pattern)
            self._rates |= {array.path: rate for array in arrays.values()}
            if kind := next((kind for kind in self.kinds if not match_keys(arrays, kind)), None):
                kind |= arrays
            else:
                self.kinds.append(arrays)
                self._patterns.append(pattern)
        self.name(self.kinds[0])

    def name(self, videos: Iterable[str]) -> None:
        """From now on, videos go by these ids, which may differ from their keys by a `v_`."""
        ids = list(videos)
        self._keys = [match_keys(ids, kind) for kind in self.kinds]

    def videos(self) -> dict[str, str]:
        """Each video that has any kind of feature, with the first place that it is in."""
        places: dict[str, str] = {}
        for kind in self.kinds:
            known = match_keys(kind, places)
            places |= {key: array.place for key, array in kind.items() if key not in known}
        return dict(sorted(places.items()))

    def read(self, video: str) -> list[Stream]:
        """A stream of each kind. Raises `UnusableFeatures`."""
        streams, stated = [], []
        for kind, keys, pattern in zip(self.kinds, self._keys, self._patterns, strict=True):
            if video not in keys:
                raise UnusableFeatures(f"it has no features in {pattern}")
            array = kind[keys[video]]
            values = _checked(array.read(self.source.key), array.place)
            rate = self._rates[array.path]
            time = (np.arange(len(values)) + 0.5) / rate if rate else None
            if file := _times_file(keys[video], array):
                milliseconds = StoredArray(file, file.name).read().reshape(-1, 1)
                _checked(milliseconds, file.name)
                stated.append(seconds := milliseconds.ravel() / 1000)
                time = seconds if len(seconds) == len(values) else time
            streams.append(Stream(values, time, array.place))
        _check_times(stated, streams, video)
        return streams

    def stamp(self) -> str:
        """It changes when a file is added, removed or written to, but not when its folder moves."""
        paths: list[Path] = []
        for kind in self.kinds:
            paths += dict.fromkeys(array.path for array in kind.values())
            paths += filter(None, map(_times_file, kind, kind.values()))
        listing = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths]
        settings = self.source.rate, self.source.key
        return hashlib.sha256(repr([listing, *settings]).encode()).hexdigest()


def _times_file(key: str, array: StoredArray) -> Path | None:
    path = array.path.parent / (key + TIMES)
    return path if not array.within and path.exists() else None


def _checked(values: np.ndarray, place: str) -> np.ndarray:
    if not values.size:
        raise UnusableFeatures(f"{place} is empty")
    if values.dtype.kind not in "fiub":
        raise UnusableFeatures(f"{place} holds {values.dtype}, not real numbers")
    # Pooled feature maps are often saved as (time, width, 1, 1), and batches as (1, time, width).
    while values.ndim > 2 and 1 in values.shape:
        values = values.squeeze(max(axis for axis, size in enumerate(values.shape) if size == 1))
    if values.ndim != 2:
        raise UnusableFeatures(f"{place} has the shape {values.shape}, not (time, width)")
    with np.errstate(over="ignore"):
        values = values.astype(np.float32, copy=False)
    if not -LARGEST_VALUE < values.min() <= values.max() < LARGEST_VALUE:
        row = int((np.abs(values) < LARGEST_VALUE).all(1).argmin())
        what = "NaN" if np.isnan(values[row]).any() else "infinite or huge values"
        raise UnusableFeatures(f"{place} has {what}, first in row {row}")
    return values


def _check_times(stated: Sequence[np.ndarray], streams: Sequence[Stream], video: str) -> None:
    for time in stated:
        if (np.diff(time) < 0).any():
            raise UnusableFeatures(f"the times in {video}{TIMES} do not increase")
        # Sound beside pictures has rows of its own, so the times need only fit one kind.
        if all(len(time) != len(stream.values) for stream in streams):
            rows = " and ".join(str(len(stream.values)) for stream in streams)
            raise UnusableFeatures(f"{video}{TIMES} has {len(time)} times for {rows} rows")
