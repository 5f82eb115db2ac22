"""Writing files whole or not at all, and reading them with errors that name the place."""

import csv
import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from courtside.errors import CourtsideError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet runs a cell that starts with one of these."""


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The ending stays last because writers choose their format by it.
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise CourtsideError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise CourtsideError(
            f"{path}: not UTF-8 text ({error}). Save it as UTF-8: in Excel, as CSV UTF-8 or xlsx."
        ) from error


def write_csv(path: Path, rows: Iterable[Sequence[Any]], encoding: str = "utf-8") -> None:
    """Text that a spreadsheet would run gets an apostrophe."""

    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell

    with atomic(path) as partial, partial.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(map(inert, row) for row in rows)


def read_json(path: Path) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        # JSON readers keep the last of two equal keys, and would lose the first in silence.
        if len(content := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise CourtsideError(f'{path}: it has the key "{key}" twice. Join the two entries.')
        return content

    try:
        return json.loads(path.read_bytes(), object_pairs_hook=unique)
    except OSError as error:
        raise CourtsideError(f"{path}: {error.strerror}.") from error
    except json.JSONDecodeError as error:
        raise CourtsideError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})."
        ) from error
    except UnicodeDecodeError as error:
        raise CourtsideError(f"{path}: not UTF-8 text ({error}). Save it as UTF-8.") from error


def sha256(path: Path) -> str:
    """A file is read again only once it has changed."""
    state = path.stat()
    return _sha256(
        path.absolute(), (state.st_ino, state.st_size, state.st_ctime_ns, state.st_mtime_ns)
    )


@lru_cache(256)
def _sha256(path: Path, _state: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
