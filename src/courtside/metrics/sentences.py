"""BLEU, METEOR, ROUGE-L, CIDEr and FCE of a corpus of tokenized sentences."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from pycocoevalcap.bleu.bleu_scorer import BleuScorer, cook_refs, cook_test
from pycocoevalcap.rouge.rouge import Rouge

from courtside.metrics.cider import cider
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
        bleu = cook_test(candidate, cook_refs(references), eff="closest")
        comparisons = [self._compared[candidate, reference] for reference in references]
        return [
            *(bleu["testlen"], bleu["reflen"], *bleu["guess"], *bleu["correct"]),
            *max(comparisons, key=lambda comparison: comparison.score).statistics(),
            Rouge().calc_score([candidate], references),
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


def _finish(counts: np.ndarray) -> list[float]:
    sums = counts.tolist()
    length, reference_length, *ngrams = sums[_BLEU]
    bleu = BleuScorer()
    bleu.ctest = [
        {
            "testlen": length,
            "reflen": [reference_length],
            "guess": ngrams[:4],
            "correct": ngrams[4:],
        }
    ]
    means = [sums[column] / sums[_COUNT] for column in (_ROUGE, _CIDER, _FCE)]
    return [*bleu.compute_score("closest")[0], corpus_meteor(sums[_METEOR]), *means]


def _finish_one(index: int, counts: np.ndarray) -> float:
    return _finish(counts)[index]
