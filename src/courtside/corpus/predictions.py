"""Predicted events in ActivityNet's submission format."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from courtside.basketball.events import Event
from courtside.errors import CourtsideError
from courtside.files import atomic, read_json

_LAYOUT = '{"results": {"video": [{"timestamp": [start, end], "sentence": "..."}]}}'


@dataclass(frozen=True)
class Submission:
    """Each video's events, in the file's order."""

    events: Mapping[str, Sequence[Event]]
    captioned: bool = True
    """False for a file of proposals, whose events have times but no sentences."""


def _no_booleans(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


_Number = Annotated[float, BeforeValidator(_no_booleans)]


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    timestamp: tuple[_Number, _Number] = Field(
        validation_alias=AliasChoices("timestamp", "segment")
    )
    sentence: str = Field("", validation_alias=AliasChoices("sentence", "caption"))
    score: _Number | None = Field(None, validation_alias=AliasChoices("score", "proposal_score"))


def read_predictions(path: Path) -> Submission:
    return parse_predictions(read_json(path), path)


def parse_predictions(content: Any, path: Path) -> Submission:
    """Check the content of the file at `path`. The wrapping in "results" is optional."""
    results = content.get("results", content) if isinstance(content, dict) else None
    if not isinstance(results, dict) or not results:
        raise CourtsideError(f"{path}: no predictions found. Expected {_LAYOUT}.")

    events: dict[str, list[Event]] = {}
    # Per optional field: the first event that has it (True) and the first that lacks it (False).
    first: dict[str, dict[bool, str]] = {"sentence": {}, "score": {}}
    for video, entries in results.items():
        if not isinstance(entries, list):
            raise CourtsideError(
                f"{path}, video {video}: expected a list of events, as in {_LAYOUT}. "
                "The predictions come first, then the references."
            )
        events[video] = []
        for number, raw in enumerate(entries, 1):
            place = f"video {video}, event {number}"
            entry = _entry(raw, f"{path}, {place}")
            first["sentence"].setdefault("sentence" in entry.model_fields_set, place)
            first["score"].setdefault(entry.score is not None, place)
            events[video].append(Event(*entry.timestamp, entry.sentence, entry.score))

    for field, places in first.items():
        if len(places) == 2:
            raise CourtsideError(
                f'{path}, {places[False]}: it has no "{field}", though {places[True]} has one. '
                "Give one to every event or to none."
            )
    if False in first["sentence"] and False in first["score"]:
        raise CourtsideError(
            f'{path}, {first["sentence"][False]}: it has no "sentence". Captions need one, and '
            'proposals need a "score".'
        )
    return Submission(events, captioned=False not in first["sentence"])


def _entry(content: Any, place: str) -> _Entry:
    if not isinstance(content, dict):
        raise CourtsideError(f'{place}: expected an object with "timestamp" and "sentence".')
    try:
        return _Entry.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][0])
        if field not in content:
            raise CourtsideError(f'{place}: it has no "{field}".') from error
        wanted = {"sentence": "text", "caption": "text"}.get(field, "a finite number")
        if field in ("timestamp", "segment"):
            wanted = "[start, end], two finite numbers of seconds"
        raise CourtsideError(
            f'{place}: "{field}" is {content[field]!r:.80} but must be {wanted}.'
        ) from error


def write_predictions(
    path: Path,
    events: Mapping[str, Sequence[Event]] | Iterable[tuple[str, Sequence[Event]]],
    *,
    captioned: bool = True,
) -> None:
    """A video at a time and an event a line: ranked lists run to millions of events."""
    as_json = partial(json.dumps, ensure_ascii=False, allow_nan=False)
    # The official scorers refuse a file without the other two keys.
    external = as_json({"used": True, "details": "Pretrained visual models."})
    videos = events.items() if isinstance(events, Mapping) else events
    with atomic(path) as part, part.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f'{{"version": "VERSION 1.0", "external_data": {external}, "results": {{')
        for n, (video, listed) in enumerate(videos):
            lines = ",".join(f"\n  {as_json(_as_entry(event, captioned))}" for event in listed)
            file.write(f"{',' if n else ''}\n {as_json(video)}: [{lines}]")
        file.write("\n}}\n")


def _as_entry(event: Event, captioned: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"timestamp": [float(event.start), float(event.end)]}
    if captioned:
        entry["sentence"] = event.sentence
    else:
        entry["segment"] = entry["timestamp"]  # What ActivityNet's scorer of proposals reads.
    return entry if event.score is None else entry | {"score": float(event.score)}
