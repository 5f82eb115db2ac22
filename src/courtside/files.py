"""Writing files whole or not at all, and reading them with errors that name the place."""

import csv
import hashlib
import io
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from courtside import limits
from courtside.errors import CourtsideError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
"""A spreadsheet runs a cell that starts with one of these."""


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` only if the block ends without an error."""
    # The ending stays last because writers choose their format by it.
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            # A network disk may report that it is full only now.
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise CourtsideError(
            f"{path} could not be written: {error}. Once that is mended, run the command again."
        ) from error


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def write_csv(
    path: Path, rows: Iterable[Sequence[Any]], encoding: str = "utf-8", delimiter: str = ","
) -> None:
    """Text that a spreadsheet would run gets an apostrophe, which `unguarded` takes off."""
    with atomic(path) as partial, partial.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            (f"'{cell}" if _needs_guard(cell) else cell for cell in row) for row in rows
        )


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _needs_guard(cell) else cell


def _needs_guard(cell: Any) -> bool:
    # Text that only looks guarded gets one too, or reading would take off its own apostrophe.
    return isinstance(cell, str) and cell.lstrip("'").startswith(FORMULA_STARTS)


@contextmanager
def _reading(path: Path, limit: int) -> Iterator[bytes]:
    """Yield the file's content, and name the file in what goes wrong as it is parsed."""
    try:
        limits.check_size(path, path.stat().st_size, limit)
        yield path.read_bytes()
    except OSError as error:
        raise CourtsideError(f"{path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise CourtsideError(
            f"{path}: not UTF-8 text ({error}). Save it as UTF-8: in Excel, as CSV UTF-8 or xlsx."
        ) from error
    except RecursionError:
        raise CourtsideError(
            f"{path}: it is nested past the limit of {limits.NESTING_LEVELS} levels."
        ) from None
    except MemoryError:
        raise CourtsideError(f"{path}: there is too little memory to read it.") from None


def read_text(path: Path, limit: int = limits.TEXT_BYTES) -> str:
    with _reading(path, limit) as content:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()


def read_json(path: Path) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            _check_keys((key for key, _ in pairs), path)
        return mapping

    try:
        with _reading(path, limits.TEXT_BYTES) as content:
            document = json.loads(
                content, object_pairs_hook=unique, parse_int=lambda text: int(_short(text, path))
            )
            level = [document]
            for _ in range(limits.NESTING_LEVELS + 1):
                level = [
                    value
                    for parent in level
                    if type(parent) in (dict, list)
                    for value in (parent.values() if type(parent) is dict else parent)
                ]
            if level:
                raise RecursionError
            return document
    except json.JSONDecodeError as error:
        raise CourtsideError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})."
        ) from error


def read_yaml(path: Path, *, as_text: bool = False) -> Any:
    """`as_text` leaves each value as it was typed, so that 00 is not 0."""
    try:
        with _reading(path, limits.YAML_BYTES) as content:
            # Aliases and merges multiply as values are built, so the nodes are measured first.
            loader, size = (yaml.BaseLoader if as_text else yaml.SafeLoader)(content), 0
            nodes = [(root, 0)] if (root := loader.get_single_node()) else []
            while nodes:
                node, depth = nodes.pop()
                limits.check_size(path, size := size + len(node.value) + 1, limits.YAML_BYTES)
                if depth > limits.NESTING_LEVELS:
                    raise RecursionError
                place = f"{path}, line {node.start_mark.line + 1}"
                if isinstance(node, yaml.MappingNode):
                    _check_keys((key.value for key, _ in node.value if key.id == "scalar"), place)
                    nodes += [(child, depth + 1) for pair in node.value for child in pair]
                elif isinstance(node, yaml.SequenceNode):
                    nodes += [(child, depth + 1) for child in node.value]
                elif node.tag.endswith(":int"):
                    _short(node.value, place)
            return root and loader.construct_document(root)
    # A date such as 2026-13-01, or a value that does not fit its tag, raises one of the others.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        cause = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise CourtsideError(f"{path}: not valid YAML ({cause}).") from error


def _check_keys(keys: Iterable[str], place: Path | str) -> None:
    """Parsers keep the last of two equal keys, and would lose the first in silence."""
    for key, count in Counter(keys).items():
        if count > 1:
            raise CourtsideError(f'{place}: it has the key "{key}" twice. Join the two entries.')


def _short(integer: str, place: Path | str) -> str:
    if len(integer) > limits.INTEGER_DIGITS:
        raise CourtsideError(
            f"{place}: the number {integer[:12]}... is past the limit of "
            f"{limits.INTEGER_DIGITS} digits."
        )
    return integer


def sha256(path: Path) -> str:
    """A file is read again only once it has changed."""
    state = path.stat()
    version = state.st_ino, state.st_size, state.st_ctime_ns, state.st_mtime_ns
    return _sha256(path.absolute(), version)


@lru_cache(256)
def _sha256(path: Path, _version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
