"""Users' own features, read where they are: several kinds for each video, with their times."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from courtside.corpus.feature_files import TIMES, FeatureFiles, UnusableFeatures, open_features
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
        self.source = source
        self.kinds = [open_features(pattern, source.key) for pattern in source.patterns]
        self._keys: list[dict[str, str]] = []
        self.name(self.kinds[0].places)

    def name(self, videos: Iterable[str]) -> None:
        """From now on, videos go by these ids, which may differ from their keys by a `v_`."""
        ids = list(videos)
        self._keys = [match_keys(ids, kind.places) for kind in self.kinds]

    def videos(self) -> dict[str, str]:
        """Each video that has any kind of feature, with the first place that it is in."""
        places: dict[str, str] = {}
        for kind in self.kinds:
            known = match_keys(kind.places, places)
            places |= {key: place for key, place in kind.places.items() if key not in known}
        return dict(sorted(places.items()))

    def read(self, video: str) -> list[Stream]:
        """A stream of each kind. Raises `UnusableFeatures`."""
        streams, stated = [], []
        rates = np.broadcast_to(self.source.rate or 0, len(self.kinds))
        for n, (kind, keys) in enumerate(zip(self.kinds, self._keys, strict=True)):
            if video not in keys:
                raise UnusableFeatures(f"it has no features in {self.source.patterns[n]}")
            values, place = _checked(kind, keys[video]), kind.places[keys[video]]
            time = (np.arange(len(values)) + 0.5) / rates[n] if rates[n] else None
            if (own := kind.times(keys[video])) is not None:
                stated.append(own)
                time = own if len(own) == len(values) else time
            streams.append(Stream(values, time, place))
        _check_times(stated, streams, video)
        return streams

    def stamp(self) -> str:
        """It changes when a file is added, removed or written to, but not when its folder moves."""
        files = [(path.name, path.stat()) for kind in self.kinds for path in kind.files()]
        listing = [(name, state.st_size, state.st_mtime_ns) for name, state in files]
        return hashlib.sha256(
            repr([listing, self.source.rate, self.source.key]).encode()
        ).hexdigest()


def _checked(kind: FeatureFiles, key: str) -> np.ndarray:
    values, place = kind.array(key), kind.places[key]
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
        if not (np.isfinite(time).all() and (np.diff(time) >= 0).all()):
            raise UnusableFeatures(f"the times in {video}{TIMES} do not increase")
        # Sound beside pictures has rows of its own, so the times need only fit one kind.
        if all(len(time) != len(stream.values) for stream in streams):
            rows = " and ".join(str(len(stream.values)) for stream in streams)
            raise UnusableFeatures(f"{video}{TIMES} has {len(time)} times for {rows} rows")
