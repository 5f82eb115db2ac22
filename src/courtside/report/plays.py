"""The plays of a report, as `plays.json` holds them, and choosing some."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from courtside.corpus.actions import Action, Outcome, read_facts
from courtside.corpus.events import Event, PlayEvent
from courtside.errors import CourtsideError
from courtside.files import read_text, write_text

FILE = "plays.json"


@dataclass(frozen=True)
class Told:
    """One video. Its plays are on its own clock, on which the report's copy begins at `start`."""

    id: str
    name: str
    start: float
    duration: float
    plays: Sequence[PlayEvent]


_FORMAT = TypeAdapter(list[Told])


def as_play(event: Event) -> PlayEvent:
    """Only the shipped narrator states its facts. Those of others are read from their words."""
    if isinstance(event, PlayEvent):
        return event
    facts = read_facts(event.sentence)
    return PlayEvent(event.start, event.end, event.sentence, event.score, *facts)


def write_plays(report: Path, videos: Iterable[Told]) -> None:
    write_text(report / FILE, _FORMAT.dump_json(list(videos)).decode())


def find_report(folder: Path) -> Path:
    """From a report's folder, or from one of the two above it."""
    for report in (folder, folder / "report", folder / "results/report"):
        if (report / FILE).is_file() and (report / "index.html").is_file():
            return report
    raise CourtsideError(f"{folder} holds no report. Name the folder that `courtside run` wrote.")


def read_plays(report: Path) -> list[Told]:
    try:
        return _FORMAT.validate_json(read_text(report / FILE))
    except ValidationError as error:
        raise CourtsideError(f"{report / FILE} is damaged. Make the report again.") from error


@dataclass(frozen=True)
class Selection:
    """The report's search. `pages/search.js` does the same."""

    search: str = ""
    action: Action | None = None
    outcome: Outcome | None = None
    team: str | None = None

    def of(self, videos: Iterable[Told]) -> list[tuple[Told, PlayEvent]]:
        words = self.search.lower().split()
        return [
            (video, play)
            for video in videos
            for play in video.plays
            if self.action in (None, play.action, play.action and play.action.family)
            and self.outcome in (None, play.outcome)
            and self.team in (None, play.team)
            and all(word in f"{play.sentence} {video.name}".lower() for word in words)
        ]
