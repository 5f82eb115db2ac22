"""Timed sentences in ActivityNet Captions' JSON."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from courtside.corpus.events import Event
from courtside.errors import CourtsideError
from courtside.files import read_json, write_json

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Annotation:
    """All that is said about one video."""

    events: tuple[Event, ...]
    duration: float | None = None
    split: str | None = None
    game: str | None = None


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    timestamps: list[tuple[float, float]]
    sentences: list[str]
    duration: float | None = None
    split: str | None = None
    subset: str | None = None
    game: str | None = None

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if len(self.timestamps) != len(self.sentences):
            raise ValueError(
                f"it has {len(self.timestamps)} timestamps but {len(self.sentences)} sentences"
            )
        return self


def read_annotations(path: Path) -> dict[str, Annotation]:
    """The file as written: scorers need its impossible events too. See `repair` for training."""
    content = read_json(path)
    if isinstance(content, dict) and isinstance(content.get("database"), dict):
        content = {key: _from_database(entry) for key, entry in content["database"].items()}
    if not isinstance(content, dict):
        raise CourtsideError(
            f"{path}: no annotations found. Expected ActivityNet's layout: "
            '{"video": {"timestamps": [[start, end]], "sentences": ["..."]}}.'
        )
    return {key: _annotation(entry, f"{path}, video {key}") for key, entry in content.items()}


def _from_database(entry: Any) -> Any:
    """YouCook2's own file lists events, each with a "segment" and a "sentence"."""
    match entry:
        case {"annotations": [*events]} if all(isinstance(event, dict) for event in events):
            return entry | {
                "timestamps": [event.get("segment") for event in events],
                "sentences": [event.get("sentence") for event in events],
            }
    return entry


def _annotation(content: Any, place: str) -> Annotation:
    if not isinstance(content, dict):
        raise CourtsideError(f'{place}: expected an object with "timestamps" and "sentences".')
    try:
        entry = _Entry.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"[{p}]" if isinstance(p, int) else f", {p}" for p in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        raise CourtsideError(f"{place}{field}: {cause}.") from error
    events = zip(entry.timestamps, entry.sentences, strict=True)
    return Annotation(
        tuple(Event(start, end, sentence) for (start, end), sentence in events),
        entry.duration,
        entry.split or entry.subset,
        entry.game,
    )


def write_annotations(path: Path, annotations: Mapping[str, Annotation]) -> None:
    content = {}
    for video, annotation in annotations.items():
        entry = {
            "duration": annotation.duration,
            "timestamps": [[event.start, event.end] for event in annotation.events],
            "sentences": [event.sentence for event in annotation.events],
            "split": annotation.split,
            "game": annotation.game,
        }
        content[video] = {key: value for key, value in entry.items() if value is not None}
    write_json(path, content)


def repair(*references: Mapping[str, Annotation]) -> list[dict[str, Annotation]]:
    """Clip events to their video, skip the impossible ones, and put the rest in time order."""
    repaired: list[dict[str, Annotation]] = [{} for _ in references]
    clipped, skipped = 0, []
    for kept, annotations in zip(repaired, references, strict=True):
        for video, annotation in annotations.items():
            events = []
            for event in annotation.events:
                start, end = max(event.start, 0), min(event.end, annotation.duration or event.end)
                sentence = " ".join(event.sentence.split())
                if end <= start or not sentence:
                    skipped.append(f"{video} at {event.start:g} s")
                    continue
                clipped += (start, end) != (event.start, event.end)
                events.append(Event(start, end, sentence))
            events.sort(key=lambda event: (event.start, event.end))
            kept[video] = replace(annotation, events=tuple(events))
    if clipped or skipped:
        log.warning(
            "Annotations: %d events were clipped to their video, and %d were skipped because they "
            "are empty, run backwards or lie outside it%s.",
            clipped,
            len(skipped),
            f" (first: {', '.join(skipped[:5])})" if skipped else "",
        )
    return repaired
