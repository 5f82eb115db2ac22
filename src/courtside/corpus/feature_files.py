"""One kind of users' own features: an HDF5 file, or NumPy files with one video in each."""

import re
import zipfile
import zlib
from functools import cached_property
from glob import escape
from pathlib import Path
from typing import Any, Protocol

import h5py
import numpy as np

from courtside.errors import CourtsideError
from courtside.settings.data import ID

NUMPY_ENDINGS = (".npy", ".npz")
TIMES = "_timestamps_ms.npy"
BESIDE_FEATURES = (TIMES, "_fps.npy")


class UnusableFeatures(CourtsideError):
    """One video's features are of no use. The message is the cause, and the others can go on."""


class FeatureFiles(Protocol):
    places: dict[str, str]
    """For each video's key, where its array is, for people to read."""

    def array(self, key: str) -> np.ndarray: ...

    def times(self, key: str) -> np.ndarray | None:
        """In seconds, where a file states them."""

    def files(self) -> list[Path]: ...


def open_features(pattern: Path, array_name: str | None) -> FeatureFiles:
    is_hdf5 = pattern.is_file() and pattern.suffix.lower() not in NUMPY_ENDINGS
    found = (Hdf5Features if is_hdf5 else NumpyFeatures)(pattern, array_name)
    if not found.places:
        raise CourtsideError(
            f"{pattern.absolute()}: no features found. Expected an HDF5 file with an array for "
            "each video, a folder of .npy or .npz files, or a pattern such as folder/{id}_rgb.npy."
        )
    return found


class Hdf5Features:
    """Each video is an array, or a group that holds one, as `v_ID/c3d_features` does."""

    def __init__(self, path: Path, array_name: str | None) -> None:
        self._path, self._array_name = path, array_name
        try:
            self._file = h5py.File(path, "r", locking=False)
        except OSError as error:
            raise CourtsideError(
                f"{path} is not a whole HDF5 file ({error}). If it was downloaded in parts or as "
                "an archive, join or unpack it first."
            ) from error
        self.places = {key: f"{path.name}/{key}" for key in self._file}

    def array(self, key: str) -> np.ndarray:
        try:
            entry = self._file[key]
            if isinstance(entry, h5py.Group):
                entry = entry[_choose(list(entry), self._array_name)]
            if isinstance(entry, h5py.Group):
                raise UnusableFeatures(f"{entry.name} is a group, not an array")
            return np.asarray(entry[()])
        except (OSError, KeyError) as error:
            raise UnusableFeatures(f"it cannot be read ({error})") from error

    def times(self, key: str) -> None:
        return None

    def files(self) -> list[Path]:
        return [self._path]


class NumpyFeatures:
    """One file, a folder with its sub-folders, or a pattern with `{id}` and any number of `*`."""

    def __init__(self, pattern: Path, array_name: str | None) -> None:
        self._array_name = array_name
        self._paths: dict[str, Path] = {}
        root, found = _by_pattern(pattern) if ID in str(pattern) else _in_folder(pattern)
        for key, path in sorted(found):
            hidden = any(p.startswith((".", "__MACOSX")) for p in path.relative_to(root).parts)
            if hidden or path.name.endswith(BESIDE_FEATURES):
                continue
            if key in self._paths:
                raise CourtsideError(
                    f"{self._paths[key]} and {path} both hold features of {key}. Give each kind "
                    "its own entry in features, or remove one."
                )
            self._paths[key] = path
        self.places = {key: path.relative_to(root).as_posix() for key, path in self._paths.items()}

    def array(self, key: str) -> np.ndarray:
        return _load(self._paths[key], self._array_name)

    def times(self, key: str) -> np.ndarray | None:
        if key not in self._times:
            return None
        times = _load(self._times[key], None)
        if times.dtype.kind not in "fiu":
            raise UnusableFeatures(f"{self._times[key].name} holds {times.dtype}, not numbers")
        return times.ravel() / 1000

    def files(self) -> list[Path]:
        return [*self._paths.values(), *self._times.values()]

    @cached_property
    def _times(self) -> dict[str, Path]:
        beside = {key: path.with_name(key + TIMES) for key, path in self._paths.items()}
        return {key: path for key, path in beside.items() if path.exists()}


def _in_folder(path: Path) -> tuple[Path, list[tuple[str, Path]]]:
    root, paths = (path.parent, [path]) if path.is_file() else (path, list(path.rglob("*.*")))
    return root, [(p.stem, p) for p in paths if p.suffix.lower() in NUMPY_ENDINGS]


def _by_pattern(pattern: Path) -> tuple[Path, list[tuple[str, Path]]]:
    root = next(folder for folder in pattern.parents if not re.search(r"\{id}|\*", str(folder)))
    pieces = re.split(r"(\{id}|\*)", pattern.relative_to(root).as_posix())
    wildcards = {ID: "(?P<id>[^/]+)", "*": "[^/]*"}
    expression = re.compile("".join(wildcards.get(piece, re.escape(piece)) for piece in pieces))
    search = re.sub(r"\*+", "*", "".join("*" if p in wildcards else escape(p) for p in pieces))
    matches = ((expression.fullmatch(p.relative_to(root).as_posix()), p) for p in root.glob(search))
    return root, [(match["id"], path) for match, path in matches if match]


def _load(path: Path, array_name: str | None) -> np.ndarray:
    try:
        with path.open("rb") as file:
            content: Any = np.load(file, allow_pickle=False)
            is_array = isinstance(content, np.ndarray)
            return content if is_array else np.asarray(content[_choose(content.files, array_name)])
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        # NumPy's own advice is to unpickle the file, which would run any code in it.
        cause = "it holds other things than numbers" if "pickle" in str(error) else error
        raise UnusableFeatures(f"{path.name} is not a whole NumPy array ({cause})") from error


def _choose(names: list[str], wanted: str | None) -> str:
    if len(names) == 1:
        return names[0]
    if wanted not in names:
        raise UnusableFeatures(
            f"it holds the arrays [{', '.join(names[:8])}]. Set imported.key to one of them"
        )
    return str(wanted)
