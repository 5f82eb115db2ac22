"""The record that annotations, predictions and captions share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from courtside.basketball.actions import Action, Facts, Outcome


@dataclass(frozen=True)
class Event:
    """A sentence about a stretch of one video, in seconds."""

    start: float
    end: float
    sentence: str
    score: float | None = None


@dataclass(frozen=True)
class Play(Event):
    """An event with its facts, each None where it is unsure."""

    action: Action | None = None
    outcome: Outcome | None = None
    team: str | None = None
    track: int | None = None
    action_probability: float | None = None
    outcome_probability: float | None = None
    team_probability: float | None = None
    """That each is right, where a narrator states it. Outcome and team presume the play."""

    @property
    def facts(self) -> Facts:
        return Facts(self.action, self.outcome)


def whole_clips(durations: Mapping[str, float]) -> dict[str, list[Event]]:
    """One event for each video, with no sentence yet."""
    return {video: [Event(0.0, duration, "")] for video, duration in durations.items()}


def delayed(events: Sequence[Event], seconds: float) -> Sequence[Event]:
    """From the clock of an excerpt that starts at `seconds`, to that of its video."""
    if not seconds:
        return events
    return [
        replace(event, start=round(event.start + seconds, 3), end=round(event.end + seconds, 3))
        for event in events
    ]
