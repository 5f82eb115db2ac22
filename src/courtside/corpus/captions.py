"""One video's captions as JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from courtside.basketball.events import Event, Play
from courtside.errors import CourtsideError
from courtside.files import read_json, write_json

_EVENT, _PLAY = TypeAdapter(Event), TypeAdapter(Play)


@dataclass(frozen=True)
class Captions:
    video: str
    duration: float
    model: str
    events: Sequence[Event]
    warnings: Sequence[str] = ()


def file_stem(video: str) -> str:
    """A key of imported features may hold what a file's name cannot."""
    return re.sub(r'[\x00-\x1f%/\\:*?"<>|]', lambda match: f"%{ord(match[0]):02X}", video)


def write_captions(path: Path, captions: Captions) -> None:
    events = [
        {"timestamp": [event.start, event.end]}
        | {name: value for name, value in vars(event).items() if name not in ("start", "end")}
        for event in captions.events
    ]
    write_json(path, vars(captions) | {"events": events})


def read_captions(path: Path) -> Captions:
    content = read_json(path)
    try:
        events, warnings = list(map(_event, content["events"])), tuple(content.get("warnings", ()))
        return Captions(content["video"], content["duration"], content["model"], events, warnings)
    except (LookupError, TypeError, ValueError) as error:
        raise CourtsideError(
            f"{path}: not a captions file ({error!r}). Delete it to have it remade."
        ) from error


def _event(entry: dict[str, Any]) -> Event:
    start, end = entry["timestamp"]
    record = _PLAY if "action" in entry else _EVENT
    return record.validate_python({**entry, "start": start, "end": end})
