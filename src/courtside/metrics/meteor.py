"""METEOR 1.5 and the PTB tokenizer, from pycocoevalcap's jars, in one lasting process."""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pycocoevalcap.tokenizer.ptbtokenizer import PUNCTUATIONS

from courtside.metrics.java.process import JavaProcess

Pair = tuple[str, str]
"""A candidate sentence and a reference sentence."""

STATISTICS = 23
_MAX_REQUEST_CPU_SECONDS = 600
"""The slowest real request, which loads the paraphrases, takes some seconds."""
_PUNCTUATION = frozenset(PUNCTUATIONS)
# METEOR 1.5's parameters for English. The weights are for exact, stem, synonym and paraphrase.
_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_WEIGHTS = (1.0, 0.6, 0.8, 0.6)


class Match(NamedTuple):
    """The positions of words that METEOR paired. Only paraphrases span several."""

    candidate: range
    reference: range


class Alignment(NamedTuple):
    """Both sentences as METEOR splits them, and their matches."""

    candidate: list[str]
    reference: list[str]
    matches: list[Match]


@dataclass(frozen=True, slots=True)
class Comparison:
    """What METEOR says of one pair. Details stay text until needed: most are never read."""

    score: float
    _statistics: str
    _alignment: str

    def statistics(self) -> list[float]:
        """Counts that can be summed over a corpus and given to `corpus_meteor`."""
        counts = list(map(float, self._statistics.split()))
        lengths, chunks, matched = counts[:2], counts[20], counts[21:]
        if chunks == 1 and matched == lengths:
            counts[20] = 0  # A sentence matched whole and in order is not fragmented.
        return counts

    def alignment(self) -> Alignment:
        _, candidate, reference, _, *rows = self._alignment.split("\n")
        matches = []
        for row in filter(None, rows):
            spans = [tuple(map(int, span.split(":"))) for span in row.split()[:2]]
            theirs, ours = (range(start, start + length) for start, length in spans)
            matches.append(Match(ours, theirs))
        return Alignment(candidate.split(" "), reference.split(" "), matches)


def corpus_meteor(statistics: Sequence[float] | np.ndarray) -> float:
    """METEOR of a corpus from its summed statistics (Denkowski and Lavie, 2014, section 2)."""
    chunks, matched = statistics[20], statistics[21] + statistics[22]
    if not matched:
        return 0.0
    shares = []
    for side in (0, 1):
        length, function_words = statistics[side], statistics[2 + side]
        content, function = statistics[4 + side : 20 : 4], statistics[6 + side : 20 : 4]
        weighted = sum(
            weight * (_DELTA * c + (1 - _DELTA) * f)
            for weight, c, f in zip(_WEIGHTS, content, function, strict=True)
        )
        total = _DELTA * (length - function_words) + (1 - _DELTA) * function_words
        shares.append(weighted / total)
    precision, recall = shares
    mean = precision * recall / (_ALPHA * precision + (1 - _ALPHA) * recall)
    return float(mean * (1 - _GAMMA * (2 * chunks / matched) ** _BETA))


class Meteor(AbstractContextManager["Meteor"]):
    """One Java process that scores each distinct pair once.

        with Meteor() as meteor:
            rewards = meteor.scores(sampled_sentences, true_sentences)

    The first pair takes some seconds, while the paraphrase table loads. The last `cache_size`
    pairs are remembered. If Java exits, or does no work for `timeout` seconds, the call raises
    `CourtsideError`.
    """

    def __init__(self, *, timeout: float = 120, cache_size: int = 300_000) -> None:
        jars = ["meteor/meteor-1.5.jar", "tokenizer/stanford-corenlp-3.4.1.jar"]
        self.java = JavaProcess("METEOR", jars, 2, timeout, _MAX_REQUEST_CPU_SECONDS)
        self.pairs_scored = 0
        self._cache_size = cache_size
        self._cache: OrderedDict[Pair, Comparison] = OrderedDict()

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.java.close()

    def scores(self, candidates: Sequence[str], references: Sequence[str]) -> list[float]:
        """METEOR, from 0 to 1, of each candidate against its reference, both as people write."""
        tokens = self.tokenize([*candidates, *references])
        pairs = [(tokens[c], tokens[r]) for c, r in zip(candidates, references, strict=True)]
        compared = self.compare(pairs)
        return [compared[pair].score for pair in pairs]

    def tokenize(self, sentences: Iterable[str], *, ascii_only: bool = True) -> dict[str, str]:
        """Map each sentence to its lower-case PTB tokens, without punctuation.

        With `ascii_only`, other characters become spaces first, as in the dense protocols.
        """
        distinct = list(dict.fromkeys(sentences))
        # The tokenizer looks at the next line to tell "a capital T." from an initial. Giving every
        # sentence the same, typical next line keeps the order of videos out of the scores.
        texts = [f"{_one_line(sentence, ascii_only)}\nThe\n" for sentence in distinct]
        lines = (line.lower().split(" ")[:-1] for line in self.java.call("tokenize", texts))
        return {
            sentence: " ".join(word for word in words if word not in _PUNCTUATION)
            for sentence, words in zip(distinct, lines, strict=True)
        }

    def expect(self, sentences: Iterable[str]) -> None:
        """Before the first pair, name the tokenized sentences to come, to load faster.

        Only the paraphrases that they can use are loaded. Scores do not change: the first pair
        that might use another loads the whole table.
        """
        self.java.call("expect", list(set(sentences)))

    def compare(self, pairs: Iterable[Pair]) -> dict[Pair, Comparison]:
        """Score pairs of sentences that `tokenize` has been through."""
        distinct = list(dict.fromkeys(pairs))
        known = {pair: self._cache.pop(pair) for pair in distinct if pair in self._cache}
        new = [pair for pair in distinct if pair not in known]
        for pair, answer in zip(new, self.java.call("meteor", new), strict=True):
            known[pair] = Comparison(*answer)
        self.pairs_scored += len(new)
        self._cache.update(known)
        while len(self._cache) > self._cache_size:
            self._cache.popitem(last=False)
        return known


def _one_line(sentence: str, ascii_only: bool) -> str:
    if not (sentence.isascii() and sentence.isprintable()):
        sentence = "".join(
            c if c.isprintable() and (c.isascii() or not ascii_only) else " " for c in sentence
        )
    return sentence
