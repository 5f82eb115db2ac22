"""The record that annotations, predictions and captions share."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Event:
    """A sentence about a stretch of one video, in seconds."""

    start: float
    end: float
    sentence: str
    score: float | None = None
