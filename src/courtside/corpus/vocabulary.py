"""Between sentences and word numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

PAD, START, END, UNKNOWN = range(4)
SPECIAL = ("<pad>", "<start>", "<end>", "<unknown>")


def words(sentence: str) -> list[str]:
    return re.findall(r"\w+(?:['\u2019-]\w+)*", sentence.lower())


class Vocabulary:
    def __init__(self, known: Sequence[str]) -> None:
        self.known = tuple(known)
        self._words = (*SPECIAL, *known)
        self._numbers = {word: number for number, word in enumerate(self._words)}

    @classmethod
    def build(cls, sentences: Iterable[str], min_count: int = 1) -> "Vocabulary":
        counts = Counter(word for sentence in sentences for word in words(sentence))
        return cls(sorted(word for word, count in counts.items() if count >= min_count))

    def __len__(self) -> int:
        return len(self._words)

    def encode(self, sentence: str) -> list[int]:
        """The words, then `END`."""
        return [*(self._numbers.get(word, UNKNOWN) for word in words(sentence)), END]

    def decode(self, numbers: Iterable[int]) -> str:
        text = " ".join(self._words[number] for number in numbers if number >= len(SPECIAL))
        return f"{text[:1].upper()}{text[1:]}."
