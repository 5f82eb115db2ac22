"""Lining predictions up with references, video by video, and counting what is missing."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from courtside.basketball.events import Event
from courtside.corpus.annotations import any_timed, read_annotations
from courtside.corpus.coco_captions import is_coco, parse_captions
from courtside.corpus.keys import match_keys, name_some
from courtside.corpus.predictions import Submission, parse_predictions
from courtside.errors import CourtsideError
from courtside.files import read_json
from courtside.metrics.pairing import paragraph

log = logging.getLogger(__name__)
T = TypeVar("T")

_MAX_BACKWARD_SHARE = 0.05


@dataclass(frozen=True)
class Video:
    key: str
    predicted: Sequence[Event]
    files: Sequence[Sequence[Event]]
    """The true events in each reference file; empty where a file lacks the video."""


@dataclass(frozen=True)
class Inputs:
    path: Path
    references: Sequence[Path]
    videos: Sequence[Video]
    """Every video that has references, sorted by key."""
    ignored: int
    """Predicted videos that have none."""
    timed: bool
    captioned: bool

    def coverage(self, scored: Sequence[Video]) -> dict[str, Any]:
        missing = [video.key for video in self.videos if not video.predicted]
        return {
            "reference_videos": len(self.videos),
            "predicted_videos": len(self.videos) - len(missing),
            "scored_videos": len(scored),
            "ignored_videos": self.ignored,
            "predicted_events": sum(len(video.predicted) for video in scored),
            "reference_events": sum(len(true) for video in scored for true in video.files),
            "missing": missing,
        }


def read_inputs(path: Path, references: Sequence[Path]) -> Inputs:
    if not references:
        raise CourtsideError("Scoring needs at least one reference file.")
    # SODA_c breaks ties between files by their order, which must not be the order of arguments.
    references = sorted(references, key=lambda file: (file.name, file.resolve()))
    if len({file.resolve() for file in references}) < len(references):
        raise CourtsideError("A reference file is named twice, which would change the scores.")

    content = read_json(path)
    coco = is_coco(content)
    submission = _one_caption_each(content, path) if coco else parse_predictions(content, path)
    files, keys, by_timed = [], set[str](), {}
    for reference in references:
        annotations = read_annotations(reference, videos=submission.events)
        files.append(_rekey({key: a.events for key, a in annotations.items()}, keys, reference))
        keys |= files[-1].keys()
        timed = any_timed(annotations.values())
        by_timed[timed] = reference
    if len(by_timed) == 2:
        raise CourtsideError(
            f"{by_timed[True]} has times and {by_timed[False]} has none. Score against each apart."
        )
    if timed and coco:
        raise CourtsideError(
            f"{path} is laid out as COCO captions, with no times, but {references[0]} is not. Give "
            "predictions in ActivityNet's format."
        )
    if not timed:
        submission = _as_paragraphs(submission, path)

    predicted = _rekey(submission.events, keys, path)
    videos = [
        Video(key, predicted.get(key, ()), [file.get(key, ()) for file in files])
        for key in sorted(keys)
    ]
    if empty := [video.key for video in videos if not any(video.files)]:
        if len(empty) == len(videos):
            raise CourtsideError(f"{references[0]}: no video has any event to score against.")
        log.warning("Left out, with no true event to score against: %s.", name_some(empty))
        videos = [video for video in videos if any(video.files)]
    shared = sum(video.key in predicted for video in videos)
    if not shared:
        raise CourtsideError(
            f"{path}: none of its videos ({name_some(list(predicted))}) is in the references "
            f"({name_some(sorted(keys))}). Check that both are of the same split."
        )
    _check_direction(submission, path)
    return Inputs(path, references, videos, len(predicted) - shared, timed, submission.captioned)


def _rekey(by_key: Mapping[str, T], targets: set[str], path: Path) -> dict[str, T]:
    try:
        matched = match_keys(by_key, targets)
    except CourtsideError as error:
        raise CourtsideError(f"{path}: {error}") from error
    return {matched.get(key, key): value for key, value in by_key.items()}


def _one_caption_each(content: Any, path: Path) -> Submission:
    sentences = parse_captions(content, path)
    for key, captions in sentences.items():
        if len(captions) > 1:
            raise CourtsideError(
                f"{path}, video {key}: it has {len(captions)} captions. COCO's format takes one "
                "prediction for each. The predictions come first, then the references."
            )
    return Submission({key: [Event(0, 0, caption)] for key, [caption] in sentences.items()})


def _as_paragraphs(submission: Submission, path: Path) -> Submission:
    if not submission.captioned:
        raise CourtsideError(f"{path} has only times, and the references have none.")
    texts = {key: paragraph(events) for key, events in submission.events.items()}
    return Submission({key: [Event(0, 0, text)] if text else [] for key, text in texts.items()})


def _check_direction(submission: Submission, path: Path) -> None:
    """Published outputs of language models hold a few backward events. Many mean a wrong layout."""
    backwards = [
        f"{path}, video {key}, event {number}: it ends ({event.end:g} s) before it starts "
        f"({event.start:g} s)."
        for key, events in submission.events.items()
        for number, event in enumerate(events, 1)
        if event.end < event.start
    ]
    if not backwards:
        return
    total = sum(map(len, submission.events.values()))
    message = f"{backwards[0]} Events that run backwards: {len(backwards)} of {total}."
    if len(backwards) > _MAX_BACKWARD_SHARE * total:
        raise CourtsideError(f"{message} Write each timestamp as [start, end].")
    log.warning("%s They match nothing, as in the official scorers.", message)
