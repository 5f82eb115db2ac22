"""Cutting METEOR's paraphrase table down to the entries that given sentences can use."""

import gzip
from collections.abc import Iterable
from itertools import compress, pairwise
from pathlib import Path


class Phrasebook:
    """The words of some sentences, and which word follows which."""

    def __init__(self) -> None:
        self._words: set[bytes] = set()
        self._neighbours: set[tuple[bytes, bytes]] = set()

    def add(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            words = sentence.encode().split()
            self._words.update(words)
            self._neighbours.update(pairwise(words))

    def allows(self, phrase: bytes) -> bool:
        """True for any part of a sentence that was added, and for any part of what it allows."""
        words = phrase.split()
        return self._words.issuperset(words) and self._neighbours.issuperset(pairwise(words))


def filter_paraphrases(source: Path, phrasebook: Phrasebook, target: Path) -> None:
    """Keep, in order, the entries (three lines: probability, phrase, phrase) that can occur."""
    allows = phrasebook.allows
    with gzip.open(source) as table, gzip.open(target, "wb", compresslevel=0) as output:
        rest = b""
        while block := table.read(1 << 18):
            lines = (rest + block).split(b"\n")
            end = (len(lines) - 1) // 3 * 3
            rest, phrases = b"\n".join(lines[end:]), lines[1:end:3]
            usable = set(filter(allows, set(phrases)))
            starts = compress(range(0, end, 3), map(usable.__contains__, phrases))
            kept = (b"\n".join(lines[i : i + 3]) for i in starts if allows(lines[i + 2]))
            output.write(b"".join(entry + b"\n" for entry in kept))
