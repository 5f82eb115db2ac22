"""BLEU, METEOR, ROUGE-L, CIDEr and FCE of a corpus of tokenized sentences."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from pycocoevalcap.bleu.bleu_scorer import BleuScorer, cook_refs
from pycocoevalcap.rouge.rouge import Rouge, my_lcs

from courtside.metrics.cider import cider, ngrams
from courtside.metrics.fce import fce, verb_accuracy
from courtside.metrics.meteor import STATISTICS, Meteor, corpus_meteor
from courtside.metrics.pairing import Segment
from courtside.metrics.tally import Tally

METRICS = ("Bleu_1", "Bleu_2", "Bleu_3", "Bleu_4", "METEOR", "ROUGE_L", "CIDEr", "FCE")

# The columns of a segment's counts. Summed over any corpus, they give its scores.
_BLEU = slice(0, 10)
_METEOR = slice(10, 10 + STATISTICS)
_ROUGE, _FCE, _CIDER, _COUNT = range(_METEOR.stop, _METEOR.stop + 4)


class SentenceScorer:
    """Scores corpora drawn from `segments`, doing the work for each distinct segment once."""

    def __init__(self, segments: Iterable[Segment], meteor: Meteor, verbs: frozenset[str]) -> None:
        distinct = list(dict.fromkeys(segments))
        self._verbs = verbs
        self._compared = meteor.compare((c, r) for c, references in distinct for r in references)
        self._row = {segment: row for row, segment in enumerate(distinct)}
        self._counts = np.array([self._count(segment) for segment in distinct], dtype=float)

    def _count(self, segment: Segment) -> list[float]:
        candidate, references = segment
        comparisons = [self._compared[candidate, reference] for reference in references]
        return [
            *_bleu_counts(candidate, references),
            *max(comparisons, key=lambda comparison: comparison.score).statistics(),
            _rouge(candidate, references),
            max(fce(comparison, self._verbs) for comparison in comparisons),
            0,
            1,
        ]

    def _corpus_counts(self, corpus: Sequence[Segment]) -> np.ndarray:
        counts = self._counts[[self._row[segment] for segment in corpus]]
        counts[:, _CIDER] = cider(corpus)
        return counts

    def scores(self, corpus: Sequence[Segment]) -> list[float]:
        """The corpus's `METRICS`, as fractions. An empty corpus scores 0."""
        if not corpus:
            return [0.0] * len(METRICS)
        return _finish(self._corpus_counts(corpus).sum(0))

    def tallies(self, videos: Sequence[Sequence[Segment]]) -> dict[str, Tally]:
        """The `METRICS` of all videos' segments taken as one corpus."""
        counts = self._corpus_counts([segment for video in videos for segment in video])
        ends = np.cumsum([len(video) for video in videos])[:-1]
        rows = np.array([part.sum(0) for part in np.split(counts, ends)])
        return {name: Tally(rows, partial(_finish_one, i)) for i, name in enumerate(METRICS)}

    def explain(self, segment: Segment) -> Mapping[str, Any]:
        """How FCE comes about, against the reference that gives the best."""
        comparisons = {r: self._compared[segment.candidate, r] for r in segment.references}
        reference = max(comparisons, key=lambda r: fce(comparisons[r], self._verbs))
        best = comparisons[reference]
        return {
            "candidate": segment.candidate,
            "reference": reference,
            **vars(verb_accuracy(best.alignment(), self._verbs)),
            "METEOR": 100 * best.score,
            "FCE": 100 * fce(best, self._verbs),
        }


def _bleu_counts(candidate: str, references: Sequence[str]) -> list[int]:
    """Both lengths, then the candidate's 1- to 4-grams, then those that a reference has too."""
    length = len(candidate.split())
    closest = min((len(r.split()) for r in references), key=lambda n: (abs(n - length), n))
    ours = ngrams(candidate)
    theirs = ngrams(references[0]) if len(references) == 1 else cook_refs(references)[1]
    correct = [0] * 4
    for ngram in ours.keys() & theirs.keys():
        correct[len(ngram) - 1] += min(ours[ngram], theirs[ngram])
    return [length, closest, *(max(0, length - n) for n in range(4)), *correct]


def _rouge(candidate: str, references: Sequence[str]) -> float:
    """pycocoevalcap's ROUGE-L, with its quadratic search run on the shared words alone."""
    ours, precision, recall = candidate.split(" "), 0.0, 0.0
    for reference in references:
        theirs = reference.split(" ")
        shared = set(ours).intersection(theirs)
        common = my_lcs([w for w in ours if w in shared], [w for w in theirs if w in shared])
        precision, recall = max(precision, common / len(ours)), max(recall, common / len(theirs))
    weight = Rouge().beta ** 2
    return (1 + weight) * precision * recall / (recall + weight * precision) if recall else 0.0


def _finish(counts: np.ndarray) -> list[float]:
    sums = counts.tolist()
    length, reference_length, *grams = sums[_BLEU]
    bleu = BleuScorer()
    lengths = {"testlen": length, "reflen": [reference_length]}
    bleu.ctest = [lengths | {"guess": grams[:4], "correct": grams[4:]}]
    means = [sums[column] / sums[_COUNT] for column in (_ROUGE, _CIDER, _FCE)]
    return [*bleu.compute_score("closest")[0], corpus_meteor(sums[_METEOR]), *means]


def _finish_one(index: int, counts: np.ndarray) -> float:
    return _finish(counts)[index]
