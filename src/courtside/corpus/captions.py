"""One video's captions as JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from courtside.corpus.events import Event
from courtside.errors import CourtsideError
from courtside.files import read_json, write_json


@dataclass(frozen=True)
class Captions:
    video: str
    duration: float
    model: str
    events: Sequence[Event]


def file_stem(video: str) -> str:
    """A key of imported features may hold what a file's name cannot."""
    return re.sub(r'[\x00-\x1f%/\\:*?"<>|]', lambda match: f"%{ord(match[0]):02X}", video)


def write_captions(path: Path, captions: Captions) -> None:
    events = [
        {"timestamp": [event.start, event.end], "sentence": event.sentence, "score": event.score}
        for event in captions.events
    ]
    write_json(path, vars(captions) | {"events": events})


def read_captions(path: Path) -> Captions:
    content = read_json(path)
    try:
        events = [
            Event(float(e["timestamp"][0]), float(e["timestamp"][1]), e["sentence"], e.get("score"))
            for e in content["events"]
        ]
        return Captions(content["video"], content["duration"], content["model"], events)
    except (LookupError, TypeError, ValueError) as error:
        raise CourtsideError(
            f"{path}: not a captions file ({error!r}). Delete it to have it remade."
        ) from error
