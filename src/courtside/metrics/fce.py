"""Fine-grained Captioning Evaluation (Yu et al., Eq. 10-13): METEOR, less for wrong verbs."""

import re
from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from pathlib import Path

from courtside.errors import CourtsideError
from courtside.files import read_text
from courtside.metrics.meteor import Alignment, Comparison

DEFAULT_VERBS = Path(__file__).with_name("verbs.txt")


@dataclass(frozen=True)
class VerbAccuracy:
    candidate_verbs: list[str]
    reference_verbs: list[str]
    matched_verbs: list[tuple[str, str]]
    verb_precision: float
    order_accuracy: float

    @property
    def factor(self) -> float:
        """Eq. 12."""
        return sqrt(self.verb_precision * self.order_accuracy)


def verb_accuracy(alignment: Alignment, verbs: frozenset[str]) -> VerbAccuracy:
    candidate, reference, matches = alignment
    positions = []
    for match in matches:
        # A paraphrase pairs whole phrases. Its verbs are then paired in order.
        theirs = [j for j in match.reference if reference[j] in verbs] or [match.reference[0]]
        ours = [i for i in match.candidate if candidate[i] in verbs]
        positions += [(i, theirs[min(k, len(theirs) - 1)]) for k, i in enumerate(ours)]
    positions.sort()

    candidate_verbs = [word for word in candidate if word in verbs]
    reference_verbs = [word for word in reference if word in verbs]
    precision = (
        len(positions) / len(candidate_verbs) if candidate_verbs else float(not reference_verbs)
    )
    wrong = [(i - k) * (j - m) < 0 for (i, j), (k, m) in combinations(positions, 2)]  # Eq. 11
    return VerbAccuracy(
        candidate_verbs,
        reference_verbs,
        [(candidate[i], reference[j]) for i, j in positions],
        precision,
        1 - sum(wrong) / len(wrong) if wrong else 1.0,
    )


def fce(comparison: Comparison, verbs: frozenset[str]) -> float:
    """Eq. 13, from 0 to 1."""
    if not comparison.score:
        return 0.0
    return comparison.score * verb_accuracy(comparison.alignment(), verbs).factor


def read_verbs(path: Path = DEFAULT_VERBS) -> frozenset[str]:
    """Words between spaces, commas, semicolons or line ends. `#` starts a comment."""
    lines = read_text(path).splitlines()
    verbs = set()
    for number, line in enumerate(lines, 1):
        for word in re.findall(r'[^\s,;"]+', line.partition("#")[0]):
            if not word.isalpha():
                raise CourtsideError(
                    f"{path}, line {number}: {word!r} can never match, because sentences are split "
                    "into plain words, at hyphens too. List single words."
                )
            verbs.add(word.lower())
    if not verbs:
        raise CourtsideError(f"{path}: no verbs found. List each form, as in: pass passes passed.")
    return frozenset(verbs)
