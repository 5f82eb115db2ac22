"""Timed sentences: reading them from any format, mending them, and writing ActivityNet's JSON."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, field_validator, model_validator

from courtside import limits
from courtside.basketball.actions import Action, Outcome
from courtside.basketball.events import Event, Play
from courtside.corpus.english import read_facts
from courtside.corpus.formats import Content
from courtside.corpus.formats.facts import read_action, read_outcome
from courtside.corpus.formats.json_layouts import read_layout
from courtside.corpus.formats.subtitles import ENDINGS, read_subtitles
from courtside.corpus.formats.tables import read_csv, read_workbook
from courtside.corpus.formats.times import IN_SECONDS
from courtside.corpus.validation import Entry, validated
from courtside.errors import CourtsideError
from courtside.files import write_json
from courtside.settings.data import INSTANT

log = logging.getLogger(__name__)

READERS: dict[str, Callable[[Path], Content]] = {
    ".json": read_layout,
    **dict.fromkeys((".csv", ".tsv", ".txt"), read_csv),
    **dict.fromkeys((".xlsx", ".xlsm"), read_workbook),
}
LAYOUT = '{"timestamps": [[start, end]], "sentences": ["..."]}'
FACT_LISTS = {"actions": "action", "outcomes": "outcome", "teams": "team"}
MAX_GAP_SECONDS = 10.0
"""Live play has no longer pause, so a longer one may be a part that nobody annotated."""
MAX_CLIP_SECONDS = 24.0
"""A clip of up to one possession is annotated whole."""
MIN_LATE_EVENTS = 3
"""With fewer past its end, one video does not have a file refused whose other videos fit."""

Stretch = tuple[float, float]


@dataclass(frozen=True)
class Annotation:
    """All that is said about one video. An event without times lasts for all of it."""

    events: tuple[Event, ...]
    duration: float | None = None
    split: str | None = None
    game: str | None = None
    timed: bool = True
    """False if none of its events has times."""
    annotated: tuple[Stretch, ...] | None = None
    """Where the file says that it lists every event, if it says so."""

    def stretches(self) -> list[Stretch]:
        """The parts that were annotated, in order. Only there is no event a sign of silence."""
        length = self.duration or math.inf
        spans, gap = [(event.start, event.end) for event in self.events], MAX_GAP_SECONDS
        if self.annotated is not None:
            spans, gap = [*spans, *self.annotated], 0
        elif not spans or length <= MAX_CLIP_SECONDS:
            return [(0.0, length)]
        joined = [(0.0, 0.0)]
        for start, end in sorted([*spans, (length, length)]):
            if start <= joined[-1][1] + gap:
                start, end = joined[-1][0], max(end, joined.pop()[1])
            joined.append((start, end))
        return [(start, min(end, length)) for start, end in joined if start < min(end, length)]

    def apart(self) -> list["Annotation"]:
        """Untimed sentences are rival descriptions and no story, so each is learned alone."""
        return [self] if self.timed else [replace(self, events=(event,)) for event in self.events]


def any_timed(annotations: Iterable[Annotation]) -> bool:
    """False if there are sentences, and each is of a whole clip."""
    return {annotation.timed for annotation in annotations if annotation.events} != {False}


class _Entry(Entry):
    timestamps: list[tuple[float, float | None] | None]
    sentences: list[str]
    actions: Sequence[Annotated[Action | None, BeforeValidator(read_action)]] = ()
    outcomes: Sequence[Annotated[Outcome | None, BeforeValidator(read_outcome)]] = ()
    teams: Sequence[str | None] = ()
    annotated: list[tuple[float, float | None]] | None = None
    duration: float | None = None
    split: str | None = None
    subset: str | None = None
    game: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _may_be_untimed(cls, content: Any) -> Any:
        match content:
            # Any other key could be a misspelt "timestamps".
            case {"sentences": [*sentences]} if content.keys() <= cls.model_fields.keys():
                return {"timestamps": [None] * len(sentences)} | content
        return content

    @field_validator("timestamps", mode="before")
    @classmethod
    def _instants(cls, times: Any) -> Any:
        if not isinstance(times, list):
            return times
        return [(time, None) if isinstance(time, int | float) else time for time in times]

    @model_validator(mode="after")
    def _paired(self) -> Self:
        for name in self.model_fields_set & {"timestamps", *FACT_LISTS}:
            if (count := len(getattr(self, name))) != len(self.sentences):
                raise ValueError(f"it has {count} {name} but {len(self.sentences)} sentences")
        return self


def read_annotations(
    path: Path, instant: float = INSTANT, videos: Iterable[str] = ()
) -> dict[str, Annotation]:
    """The file as written: scorers need its impossible events too. See `repair` for training.

    An event with one time lasts `instant` seconds around it. The names of the `videos` tell where
    that of a subtitle file ends.
    """
    readers = READERS | dict.fromkeys(ENDINGS, subtitles := partial(read_subtitles, videos=videos))
    if not path.exists():
        raise CourtsideError(f"{path}: No such file or directory.")
    if not (read := subtitles if path.is_dir() else readers.get(path.suffix.lower())):
        raise CourtsideError(f"{path}: annotations end in {', '.join(readers)}. Save it as one.")
    limits.check_size(path, path.stat().st_size, limits.ANNOTATION_BYTES)
    annotations = {
        key: _annotation(validated(_Entry, entry, f"{path}, video {key}", LAYOUT), instant)
        for key, entry in read(path).items()
    }
    check_durations(annotations, str(path))
    return annotations


def check_durations(annotations: Mapping[str, Annotation], place: str) -> None:
    """A few events overrun their video. If most do, they are in another unit, or of another cut."""
    late = {
        video: [2 * duration < event.start + event.end < math.inf for event in annotation.events]
        for video, annotation in annotations.items()
        if (duration := annotation.duration) and annotation.timed
    }
    overall = 2 * sum(map(sum, late.values())) > sum(map(len, late.values()))
    for video, flags in late.items():
        if 2 * sum(flags) > len(flags) and (overall or sum(flags) >= MIN_LATE_EVENTS):
            raise CourtsideError(
                f"{place}: {sum(flags)} of the {len(flags)} events of {video} lie past its end, at "
                f"{annotations[video].duration:.1f} s. {IN_SECONDS} Is it the right video?"
            )


def _annotation(entry: _Entry, instant: float) -> Annotation:
    lists = {field: facts for name, field in FACT_LISTS.items() if (facts := getattr(entry, name))}
    events = []
    for n, (times, sentence) in enumerate(zip(entry.timestamps, entry.sentences, strict=True)):
        start, end = times or (0, entry.duration or math.inf)
        if end is None:
            start, end = round(max(start - instant / 2, 0), 6), round(start + instant / 2, 6)
        fields = {field: facts[n] for field, facts in lists.items()}
        if fields.get("action") and not entry.outcomes and fields["action"].family is Action.SHOT:
            fields["outcome"] = read_facts(sentence).outcome
        events.append((Play if fields else Event)(start, end, sentence, **fields))
    timed, split = any(entry.timestamps) or not events, entry.split or entry.subset
    annotated = None
    if entry.annotated is not None:
        annotated = tuple((start, end or math.inf) for start, end in entry.annotated)
    return Annotation(tuple(events), entry.duration, split, entry.game, timed, annotated)


def write_annotations(path: Path, annotations: Mapping[str, Annotation]) -> None:
    content = {}
    for video, annotation in annotations.items():
        times = [[e.start, e.end] if e.end < math.inf else None for e in annotation.events]
        entry: dict[str, Any] = {
            "duration": annotation.duration,
            "timestamps": times if annotation.timed else None,
            "sentences": [event.sentence for event in annotation.events],
            "split": annotation.split,
            "game": annotation.game,
        }
        if any(isinstance(event, Play) for event in annotation.events):
            for name, field in FACT_LISTS.items():
                entry[name] = [getattr(event, field, None) for event in annotation.events]
        if annotation.annotated is not None:
            entry["annotated"] = [[a, b if b < math.inf else None] for a, b in annotation.annotated]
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
                events.append(replace(event, start=start, end=end, sentence=sentence))
            events.sort(key=lambda event: (event.start, event.end))
            kept[video] = replace(annotation, events=tuple(events))
    if clipped or skipped:
        log.warning(
            "Annotations: %d events were clipped to their video, and %d were skipped because they "
            "are empty, run backwards or lie outside it (first: %s).",
            *(len(clipped), len(skipped), ", ".join((skipped + clipped)[:5])),
        )
    return repaired
