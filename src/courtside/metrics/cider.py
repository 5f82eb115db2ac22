"""CIDEr-D (Vedantam et al., 2015), equal to pycocoevalcap's and several times faster.

The dense protocols score thousands of tiny corpora, where pycocoevalcap's scorer spends more time
on NumPy scalars than METEOR spends on aligning. This one counts each sentence's n-grams once.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import exp, log, sqrt

from pycocoevalcap.cider.cider_scorer import precook

from courtside.metrics.pairing import Segment

_SIGMA = 6.0
ngrams = lru_cache(maxsize=1024)(precook)
"""A sentence's counts of its 1- to 4-grams. They are shared, so do not change them."""


def cider(segments: Sequence[Segment]) -> list[float]:
    """Each segment's score, with document frequencies from these segments' references."""
    frequency: Counter[tuple[str, ...]] = Counter()
    for segment in segments:
        frequency.update(set().union(*map(ngrams, segment.references)))
    unseen = log(len(segments))
    rarity = [unseen, *(unseen - log(count) for count in range(1, len(segments) + 1))]

    @lru_cache(maxsize=256)
    def norms(sentence: str) -> list[float]:
        squares = [0.0] * 4
        for ngram, count in ngrams(sentence).items():
            squares[len(ngram) - 1] += (count * rarity[frequency.get(ngram, 0)]) ** 2
        return [sqrt(square) for square in squares]

    def similarity(candidate: str, reference: str) -> float:
        ours, theirs = ngrams(candidate), ngrams(reference)
        total = 0.0
        for ngram, count in theirs.items():
            if ngram in ours and (weight := rarity[frequency[ngram]]):
                norm = norms(candidate)[len(ngram) - 1] * norms(reference)[len(ngram) - 1]
                total += min(ours[ngram], count) * count * weight**2 / norm
        gap = len(candidate.split()) - len(reference.split())
        return total / 4 * exp(-(gap**2) / (2 * _SIGMA**2))

    return [
        10 * sum(similarity(candidate, reference) for reference in references) / len(references)
        for candidate, references in segments
    ]
