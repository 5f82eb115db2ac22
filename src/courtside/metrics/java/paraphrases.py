"""Cutting METEOR's paraphrase table down to the entries that a vocabulary can use."""

import gzip
from collections.abc import Set
from itertools import compress
from pathlib import Path


def filter_paraphrases(source: Path, words: Set[bytes], target: Path) -> None:
    """Keep, in order, the entries (three lines: probability, phrase, phrase) made of `words`."""
    known = frozenset(words).issuperset
    with gzip.open(source) as table, gzip.open(target, "wb", compresslevel=0) as output:
        rest = b""
        while block := table.read(1 << 18):
            lines = (rest + block).split(b"\n")
            end = (len(lines) - 1) // 3 * 3
            rest, phrases = b"\n".join(lines[end:]), lines[1:end:3]
            usable = {phrase for phrase in set(phrases) if known(phrase.split())}
            starts = compress(range(0, end, 3), map(usable.__contains__, phrases))
            kept = (b"\n".join(lines[i : i + 3]) for i in starts if known(lines[i + 2].split()))
            output.write(b"".join(entry + b"\n" for entry in kept))
