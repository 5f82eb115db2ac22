"""Timed sentences: reading them from any format, mending them, and writing ActivityNet's JSON."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from courtside.corpus.events import Event
from courtside.corpus.formats import Content
from courtside.corpus.formats.json_layouts import read_layout
from courtside.corpus.formats.subtitles import ENDINGS, read_subtitles
from courtside.corpus.formats.tables import read_csv, read_workbook
from courtside.errors import CourtsideError
from courtside.files import write_json
from courtside.limits import check_annotation_size
from courtside.settings.data import INSTANT

log = logging.getLogger(__name__)

READERS: dict[str, Callable[[Path], Content]] = {
    ".json": read_layout,
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_csv),
    **dict.fromkeys((".xlsx", ".xlsm"), read_workbook),
    **dict.fromkeys(ENDINGS, read_subtitles),
}


@dataclass(frozen=True)
class Annotation:
    """All that is said about one video. An event without times lasts for all of it."""

    events: tuple[Event, ...]
    duration: float | None = None
    split: str | None = None
    game: str | None = None
    timed: bool = True
    """False if none of its events has times."""

    def apart(self) -> list["Annotation"]:
        """Untimed sentences are rival descriptions and no story, so each is learned alone."""
        return [self] if self.timed else [replace(self, events=(own,)) for own in self.events]


def any_timed(annotations: Iterable[Annotation]) -> bool:
    """False if there are sentences, and each is of a whole clip."""
    return {own.timed for own in annotations if own.events} != {False}


class _Entry(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    timestamps: list[tuple[float, float | None] | None]
    sentences: list[str]
    duration: float | None = None
    split: str | None = None
    subset: str | None = None
    game: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _may_be_untimed(cls, content: dict[str, Any]) -> dict[str, Any]:
        # Any other key could be a misspelt "timestamps".
        plain = content.keys() <= cls.model_fields.keys() and type(content.get("sentences")) is list
        return {"timestamps": [None] * len(content["sentences"])} | content if plain else content

    @field_validator("timestamps", mode="before")
    @classmethod
    def _instants(cls, times: Any) -> Any:
        if not isinstance(times, list):
            return times
        return [(own, None) if isinstance(own, int | float) else own for own in times]

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if len(self.timestamps) != len(self.sentences):
            raise ValueError(
                f"it has {len(self.timestamps)} timestamps but {len(self.sentences)} sentences"
            )
        return self


def read_annotations(path: Path, instant: float = INSTANT) -> dict[str, Annotation]:
    """The file as written: scorers need its impossible events too. See `repair` for training.

    An event with one time lasts `instant` seconds around it.
    """
    read = read_subtitles if path.is_dir() else READERS.get(path.suffix.lower())
    if not path.exists():
        raise CourtsideError(f"{path}: No such file or directory.")
    if not read:
        raise CourtsideError(f"{path}: annotations end in {', '.join(READERS)}. Save it as one.")
    check_annotation_size(path, path.stat().st_size)
    entries = read(path).items()
    return {key: _annotation(entry, f"{path}, video {key}", instant) for key, entry in entries}


def _annotation(content: Any, place: str, instant: float) -> Annotation:
    if not isinstance(content, dict):
        raise CourtsideError(f'{place}: expected an object with "timestamps" and "sentences".')
    try:
        entry = _Entry.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"[{p}]" if isinstance(p, int) else f", {p}" for p in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        raise CourtsideError(f"{place}{field}: {cause}.") from error

    def event(times: tuple[float, float | None] | None, sentence: str) -> Event:
        start, end = times or (0, entry.duration or math.inf)
        if end is None:
            start, end = round(max(start - instant / 2, 0), 6), round(start + instant / 2, 6)
        return Event(start, end, sentence)

    events = tuple(map(event, entry.timestamps, entry.sentences))
    timed = any(entry.timestamps) or not events
    return Annotation(events, entry.duration, entry.split or entry.subset, entry.game, timed)


def write_annotations(path: Path, annotations: Mapping[str, Annotation]) -> None:
    content = {}
    for video, annotation in annotations.items():
        times = [[e.start, e.end] if e.end < math.inf else None for e in annotation.events]
        entry = {
            "duration": annotation.duration,
            "timestamps": times if annotation.timed else None,
            "sentences": [event.sentence for event in annotation.events],
            "split": annotation.split,
            "game": annotation.game,
        }
        content[video] = {key: value for key, value in entry.items() if value is not None}
    write_json(path, content)


def repair(*references: Mapping[str, Annotation]) -> list[dict[str, Annotation]]:
    """Clip events to their video, skip the impossible ones, and put the rest in time order."""
    repaired: list[dict[str, Annotation]] = [{} for _ in references]
    clipped, skipped = [], []
    for kept, annotations in zip(repaired, references, strict=True):
        for video, annotation in annotations.items():
            events = []
            for event in annotation.events:
                start, end = max(event.start, 0), min(event.end, annotation.duration or event.end)
                sentence = " ".join(event.sentence.split())
                if end <= start or not sentence:
                    skipped.append(f"{video} at {event.start:g} s")
                    continue
                if (start, end) != (event.start, event.end) and event.end < math.inf:
                    clipped.append(f"{video} at {event.start:g} s")
                events.append(Event(start, end, sentence))
            events.sort(key=lambda event: (event.start, event.end))
            kept[video] = replace(annotation, events=tuple(events))
    if clipped or skipped:
        log.warning(
            "Annotations: %d events were clipped to their video, and %d were skipped because they "
            "are empty, run backwards or lie outside it%s.",
            len(clipped),
            len(skipped),
            f" (first: {', '.join((skipped + clipped)[:5])})",
        )
    return repaired
