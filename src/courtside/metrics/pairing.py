"""Which predicted sentence is scored against which true ones. Each method differs only here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from courtside.basketball.events import Event
from courtside.errors import CourtsideError
from courtside.metrics.overlap import THRESHOLDS, protocol_tiou, spans, tiou

OLD_FILLER = "abc123!@#"
"""What an unmatched prediction is scored against in 2017 and 2018."""


class Segment(NamedTuple):
    """A candidate sentence with its references."""

    candidate: str
    references: tuple[str, ...]


def nonsense_word(sentences: Sequence[str]) -> str:
    """The 2019 protocol's random word, made repeatable: one that none of `sentences` holds."""
    word = "qzxvkjwqhzgx"
    while any(word in sentence for sentence in sentences):
        word += "q"
    return word


def dense_segments(
    predicted: Sequence[Event], true: Sequence[Event], protocol: int, filler: str
) -> list[tuple[Segment, ...]]:
    """One video's corpus at each threshold: a segment for every pair that overlaps enough."""
    overlaps = protocol_tiou(predicted, true).tolist()
    corpora = []
    for threshold in THRESHOLDS:
        segments = []
        for number, (event, row) in enumerate(zip(predicted, overlaps, strict=True), 1):
            partners = [t.sentence for t, o in zip(true, row, strict=True) if o >= threshold]
            # The 2017 scorer forgets an unmatched prediction unless it is the video's last.
            if not partners and (protocol != 2017 or number == len(predicted)):
                partners = [filler]
            segments += [Segment(event.sentence, (partner,)) for partner in partners]
        corpora.append(tuple(segments))
    return corpora


def paragraph(events: Sequence[Event]) -> str:
    """All of a video's sentences, in time order."""
    ordered = sorted(events, key=lambda event: event.start)
    return " ".join(event.sentence for event in ordered if event.sentence)


def true_event_segments(
    predicted: Sequence[Event], files: Sequence[Sequence[Event]], place: str
) -> tuple[list[Segment], int]:
    """Each prediction with its own event in every file, and the number of events left over.

    Those get an empty candidate. Times may be off by rounding or clipping: 0.1 s at each end,
    or a tIoU of 0.9.
    """
    partners: list[list[str]] = [[] for _ in predicted]
    left_over = []
    for true in files:
        distance = np.abs(spans(predicted)[:, None] - spans(true)).max(2)
        close = (distance <= 0.1 + 1e-6) | (tiou(predicted, true) >= 0.9)
        owners: dict[int, int] = {}
        for _, i, j in sorted(zip(distance[close], *close.nonzero(), strict=True)):
            if j not in owners and i not in owners.values():
                owners[j] = i
                partners[i].append(true[j].sentence)
        left_over += [Segment("", (t.sentence,)) for j, t in enumerate(true) if j not in owners]

    for number, (event, sentences) in enumerate(zip(predicted, partners, strict=True), 1):
        if not sentences:
            raise CourtsideError(
                f"{place}, event {number}: no true event is left that runs from {event.start:g} "
                f"to {event.end:g} s. Scoring on true events takes one sentence for each, with "
                "the references' times. Score predicted times under a dense protocol."
            )
    paired = (Segment(e.sentence, tuple(s)) for e, s in zip(predicted, partners, strict=True))
    return [*paired, *left_over], len(left_over)
