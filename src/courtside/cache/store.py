"""Records in HDF5 files: written in chunks under another name, and read whole or in chunks."""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import Field, asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np

from courtside import __version__
from courtside.cache.records import Record
from courtside.errors import CourtsideError
from courtside.files import atomic

FORMAT_VERSION = 1
SAMPLES_IN_MEMORY = 64
CHUNK_BYTES = 256 * 1024
GZIP_LEVEL = 1

R = TypeVar("R", bound=Record)
Row = Record | tuple[Record, ...]
"""One sample: a record, or several that share a file."""


@dataclass(frozen=True)
class Header:
    """A cache's root attributes."""

    fingerprint: str
    """Of the video's bytes."""
    width: int
    height: int
    duration: float
    fps: float
    status: str = "ok"
    """`ok`, `partial` or `broken`."""
    problem: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """All that decides this file besides its inputs."""
    provenance: Mapping[str, Any] = field(default_factory=dict)
    start: float = 0.0
    """Where in the video, in seconds, the cache's time 0 is."""
    bar_width: int = 0
    bar_height: int = 0
    """Of the black bar on each side, and above and below. `width` and `height` are without them."""

    @property
    def aspect(self) -> float:
        return self.width / self.height

    @property
    def bars(self) -> tuple[int, int]:
        return self.bar_width, self.bar_height


_AS_JSON = ("settings", "provenance")
_OPTIONAL = ("start", "bar_width", "bar_height")


class DamagedCache(CourtsideError):
    pass


class _RecordingFile(io.FileIO):
    """Keeps the first write error for us to raise.

    HDF5 writes much when an object is released, where h5py ignores errors or crashes on them.
    """

    error: OSError | None = None

    def write(self, data: Any) -> int:
        remaining = memoryview(data)
        with self._recording():
            while remaining:
                remaining = remaining[super().write(remaining) :]
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        with self._recording():
            super().truncate(size)
        return size or 0

    @contextmanager
    def _recording(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = self.error or error.with_traceback(None)

    def check(self) -> None:
        if self.error:
            raise self.error

    def __exit__(self, *_: object) -> None:
        self.close()
        self.check()


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    """For reading. HDF5 takes no lock on a Python file, so NFS and other readers do not matter."""
    with path.open("rb") as stream, h5py.File(stream) as file:
        yield file


class CacheWriter:
    def __init__(self, file: h5py.File, stream: _RecordingFile, packed: bool) -> None:
        self._file, self._stream, self._packed = file, stream, packed
        self._rows: list[tuple[Record, ...]] = []

    def extend(self, samples: Record) -> None:
        """Add a record of many samples."""
        for column in fields(samples):
            self._add(column, getattr(samples, column.name))
        self._stream.check()

    def stream(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self.add(row)
        self.flush()

    def add(self, row: Row) -> None:
        self._rows.append(row if isinstance(row, tuple) else (row,))
        if len(self._rows) == SAMPLES_IN_MEMORY:
            self.flush()

    def flush(self) -> None:
        for records in zip(*self._rows, strict=True):
            self.extend(stack(records))
        self._rows = []

    def append_chunks(self, cache: "Cache") -> None:
        """Add all that another cache holds, as it is packed. Ours must end on a whole chunk."""
        with open_hdf5(cache.path) as other:
            for name in sorted(other.keys() - {"time"}):
                if name not in self._file:
                    other.copy(name, self._file)
                    continue
                source, target, start = other[name], self._file[name], len(self._file[name])
                target.resize(start + len(source), axis=0)
                for row in range(0, len(source), source.chunks[0]):
                    rest = (0,) * (source.ndim - 1)
                    mask, chunk = source.id.read_direct_chunk((row, *rest))
                    target.id.write_direct_chunk((start + row, *rest), chunk, mask)

    def note(self, **provenance: str) -> None:
        known = json.loads(self._file.attrs["provenance"])
        self._file.attrs["provenance"] = json.dumps(known | provenance)

    def _add(self, column: Field, values: np.ndarray) -> None:
        values = np.asarray(values, column.metadata["dtype"])
        if not np.isfinite(values).all():
            raise CourtsideError(
                f"`{column.name}` came out as NaN or infinite, and was not stored."
            )
        if column.metadata["bits"]:
            values = _rounded(values, column.metadata["bits"])
        if column.name not in self._file:
            shape = values.shape[1:]
            fitting = CHUNK_BYTES // (values.itemsize * int(np.prod(shape)))
            dataset = self._file.create_dataset(
                column.name,
                (0, *shape),
                values.dtype,
                maxshape=(None, *shape),
                # A power of two, so that chunks end where SAMPLES_IN_MEMORY rows do.
                chunks=(min(2 ** max(fitting.bit_length() - 1, 0), SAMPLES_IN_MEMORY), *shape),
                compression=GZIP_LEVEL if self._packed else None,
                shuffle=self._packed,
            )
            dataset.attrs["axes"] = f"time {column.metadata['axes']}".strip()
            dataset.attrs["units"] = column.metadata["units"]
        dataset = self._file[column.name]
        start = len(dataset)
        dataset.resize(start + len(values), axis=0)
        dataset[start:] = values


def _rounded(values: np.ndarray, bits: int) -> np.ndarray:
    mantissa, exponent = np.frexp(values.astype(np.float32))
    return np.ldexp(np.rint(mantissa * 2**bits), exponent - bits).astype(values.dtype)


@contextmanager
def write_cache(
    path: Path, header: Header, time: np.ndarray, *, packed: bool = True
) -> Iterator[CacheWriter]:
    """The file appears at `path` only once every dataset has one row for each time."""
    with (
        atomic(path) as partial,
        _RecordingFile(partial, "w+") as stream,
        h5py.File(stream, "w") as file,
    ):
        attributes = asdict(header) | {"provenance": {"courtside": __version__}}
        file.attrs["format_version"] = FORMAT_VERSION
        for name, value in attributes.items():
            file.attrs[name] = json.dumps(value, sort_keys=True) if name in _AS_JSON else value
        file.create_dataset("time", data=time, dtype=np.float64).attrs.update(
            axes="time", units="s"
        )
        yield (writer := CacheWriter(file, stream, packed))
        writer.flush()
        for name, dataset in file.items():
            if len(dataset) != len(time):
                raise ValueError(f"{path}: `{name}` has {len(dataset)} rows for {len(time)} times")


class Cache:
    """One cache file, for reading."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._file() as file:
            version = file.attrs["format_version"]
            if version > FORMAT_VERSION:
                raise CourtsideError(
                    f"{path} has format {version}, and this courtside reads up to "
                    f"{FORMAT_VERSION}. Upgrade courtside."
                )
            names = (
                f.name for f in fields(Header) if f.name not in _OPTIONAL or f.name in file.attrs
            )
            values = {name: np.asarray(file.attrs[name]).item() for name in names}
            self.header = Header(**values | {name: json.loads(values[name]) for name in _AS_JSON})
            self.time: np.ndarray = file["time"][:]

    def read(self, kind: type[R], samples: slice = slice(None)) -> R:
        with self._file() as file:
            return kind(*(file[column.name][samples] for column in fields(kind)))

    def holds(self, kind: type[Record]) -> bool:
        with self._file() as file:
            return all(column.name in file for column in fields(kind))

    def samples(self, kind: type[R], first: int = 0) -> Iterator[R]:
        for start in range(first, len(self.time), SAMPLES_IN_MEMORY):
            chunk = self.read(kind, slice(start, start + SAMPLES_IN_MEMORY))
            yield from (chunk[index] for index in range(len(chunk)))

    def between(self, start: float, end: float) -> slice:
        """The samples from `start` up to `end`, in seconds."""
        first, last = np.searchsorted(self.time, [start - 1e-6, end - 1e-6])
        return slice(int(first), int(last))

    @contextmanager
    def _file(self) -> Iterator[h5py.File]:
        try:
            with open_hdf5(self.path) as file:
                yield file
        except (OSError, KeyError) as error:
            raise DamagedCache(
                f"{self.path} is missing, damaged or not the expected cache ({error}). "
                "Delete it and run the workflow again."
            ) from error


def stack(samples: Iterable[R]) -> R:
    """Single samples -> one record with a time axis."""
    rows = list(samples)
    kind = type(rows[0])
    return kind(*(np.stack([getattr(row, column.name) for row in rows]) for column in fields(kind)))
