"""A cache that is made a part at a time, so that a stopped job goes on where it was."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import numpy as np

from courtside.cache.store import SAMPLES_IN_MEMORY, Cache, Header, Row, write_cache
from courtside.files import sha256

ROWS = 10 * SAMPLES_IN_MEMORY
"""In a part. It is a whole number of chunks, so parts are joined without unpacking them."""


class Parts:
    """They wait in a hidden folder beside the output, which Snakemake leaves when a job fails."""

    def __init__(
        self,
        output: Path,
        header: Header,
        time: np.ndarray,
        inputs: Sequence[Path | Mapping | str | None],
        *,
        packed: bool = True,
        rows: int | None = None,
    ) -> None:
        """Parts from another header or other `inputs` (files, or their settings) are not used."""
        self.output, self.header, self.time, self._packed = output, header, time, packed
        self._rows = rows or ROWS
        source = json.dumps([asdict(header), self._rows, *inputs], sort_keys=True, default=sha256)
        self._key = hashlib.sha256(source.encode()).hexdigest()[:16]
        self._folder = output.with_name(f".partial-{output.stem}")
        self._starts = range(0, len(time), self._rows)

    def _path(self, start: int) -> Path:
        return self._folder / f"{self._key}-{start}.h5"

    def beside(self, suffix: str) -> Path:
        """For a file that is made with the parts, and is discarded with them."""
        return self._folder / f"{self._key}{suffix}"

    @property
    def done(self) -> int:
        """The number of rows that are safe on disk."""
        return next((s for s in self._starts if not self._path(s).exists()), len(self.time))

    def fill(self, rows: Iterable[Row], provenance: Mapping[str, str]) -> Iterator[int]:
        """Store the rows from `done` on. After each, yield how many there are."""
        remaining = iter(rows)
        for start in range(self.done, len(self.time), self._rows):
            time = self.time[start : start + self._rows]
            with write_cache(self._path(start), self.header, time, packed=self._packed) as part:
                for count, row in enumerate(islice(remaining, len(time)), start + 1):
                    part.add(row)
                    yield count
                part.note(**provenance)

    def caches(self) -> list[Cache]:
        return [Cache(self._path(start)) for start in self._starts]

    def join(self) -> None:
        parts = self.caches()
        with write_cache(self.output, self.header, self.time) as cache:
            for part in parts:
                cache.append_chunks(part)
            cache.note(**provenance_of(parts))
        self.discard()

    def discard(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder)


def provenance_of(parts: Sequence[Cache]) -> dict[str, str]:
    """A job that is resumed on another machine may have run in two ways."""
    notes = [part.header.provenance for part in parts]
    return {name: "; ".join(dict.fromkeys(note[name] for note in notes)) for name in notes[0]}
