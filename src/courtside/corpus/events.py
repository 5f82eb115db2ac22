"""The record that annotations, predictions and captions share."""

from dataclasses import dataclass

from courtside.corpus.actions import Action, Outcome


@dataclass(frozen=True)
class Event:
    """A sentence about a stretch of one video, in seconds."""

    start: float
    end: float
    sentence: str
    score: float | None = None


@dataclass(frozen=True)
class PlayEvent(Event):
    """An event whose facts are fields too. Each is None where the narrator is unsure."""

    action: Action | None = None
    outcome: Outcome | None = None
    team: str | None = None
    track: int | None = None
