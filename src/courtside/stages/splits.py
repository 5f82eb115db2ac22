"""Annotations and `videos.tsv` -> one annotation file for each split, keyed by video id."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from courtside.cache.store import Cache
from courtside.corpus.annotations import Annotation, repair, write_annotations
from courtside.corpus.keys import name_some
from courtside.corpus.manifest import VideoRow, imported_fingerprint, read_manifest
from courtside.corpus.splits import gather_annotations, make_splits
from courtside.errors import CourtsideError
from courtside.files import read_json, write_text
from courtside.settings.data import INSTANT, SplitFiles, SplitSettings

log = logging.getLogger(__name__)


def splits(
    annotations: Path | SplitFiles,
    videos: Path,
    features: Path | None,
    train: Path,
    validation: Path,
    test: Sequence[Path],
    missing: Path,
    not_held_out: Path,
    settings: SplitSettings = SplitSettings(),
    seed: int = 0,
    checkpoint: Path | None = None,
    start: Path | None = None,
    instant: float = INSTANT,
) -> None:
    """`features` is the folder of caches, if there is one. `test` has a file for each reference.

    `missing` lists the annotated videos that are absent or broken. What cannot be read of the test
    split stays in it, so that it counts against the scores. `not_held_out` lists the test videos
    that also choose the checkpoint. `start` is the model that training will go on from.
    """
    rows = read_manifest(videos)
    usable = {row.id: row for row in rows if row.usable}
    annotated = gather_annotations(annotations, {row.id: row.path for row in rows}, instant)
    if absent := sorted(annotated.keys() - usable.keys()):
        log.warning("%d annotated videos are missing or broken: see %s.", len(absent), missing)
    _write_names(missing, absent)

    first = {video: next(iter(own.values())) for video, own in annotated.items()}
    counted = {v: a for v, a in first.items() if v in usable or a.split in ("validation", "test")}
    members = make_splits(counted, settings, seed)
    references = _repaired(annotated, usable, members, len(test))
    readable = {name: [v for v in own if v in usable] for name, own in members.items()}
    joined = {video: _joined(video, references) for video in readable["train"]}

    also_chose = sorted(set(readable["test"]) & set(readable["validation"]))
    tested = [usable[video] for video in readable["test"]]
    if start and not checkpoint:
        seen_by(start, fingerprints_of(tested, features), starting=True)
    if checkpoint:
        also_chose = seen_by(checkpoint, fingerprints_of(tested, features))
    elif not any(annotation.events for annotation in joined.values()):
        raise CourtsideError(
            "The training split has no readable video with events. Annotate some, or set "
            "checkpoint=FOLDER to score a model that is already trained."
        )
    _write_names(not_held_out, also_chose)
    _write(train, "train", joined)
    judges = {v: next(r[v] for r in references if v in r) for v in readable["validation"]}
    _write(validation, "validation", {v: _within(a, usable[v]) for v, a in judges.items()})
    for path, reference in zip(test, references, strict=False):
        _write(path, "test", {v: reference[v] for v in members["test"] if v in reference})


def _repaired(
    annotated: Mapping[str, Mapping[int, Annotation]],
    usable: Mapping[str, VideoRow],
    members: Mapping[str, list[str]],
    least: int,
) -> list[dict[str, Annotation]]:
    """The annotations of each reference. Only a test video keeps what cannot be read of it."""
    count = max(least, 1 + max(map(max, annotated.values())))
    references: list[dict[str, Annotation]] = [{} for _ in range(count)]
    tested = set(members["test"])
    for video in dict.fromkeys(video for own in members.values() for video in own):
        row = usable.get(video)
        for number, annotation in annotated[video].items():
            if row and (row.status == "ok" or video not in tested):
                references[number][video] = replace(annotation, duration=row.duration)
            elif video in tested:
                references[number][video] = annotation
    return repair(*references)


def _within(annotation: Annotation, row: VideoRow) -> Annotation:
    events = (event for event in annotation.events if event.start < row.duration)
    clipped = tuple(replace(event, end=min(event.end, row.duration)) for event in events)
    return replace(annotation, events=clipped, duration=row.duration)


def _joined(video: str, references: Sequence[Mapping[str, Annotation]]) -> Annotation:
    own = [reference[video] for reference in references if video in reference]
    events = sorted((e for annotation in own for e in annotation.events), key=lambda e: e.start)
    return replace(own[0], events=tuple(events))


def fingerprints_of(rows: Sequence[VideoRow], features: Path | None) -> dict[str, str]:
    return {
        row.id: Cache(features / row.id / "frames.h5").header.fingerprint
        if features
        else imported_fingerprint(row.id, row.duration)
        for row in rows
    }


def seen_by(checkpoint: Path, test: Mapping[str, str], *, starting: bool = False) -> list[str]:
    """Of videos by fingerprint, those that it was validated on. Those it trained on are refused."""
    record = read_json(checkpoint / "settings.json")["training"]
    trained, validated = set(record["fingerprints"]), set(record["validation_fingerprints"])
    if seen := [video for video, own in test.items() if own in trained]:
        remedy = (
            "Score other videos, or start afresh with 'geometry={pretrained: false}'."
            if starting
            else f"State the splits in the annotations, set seed={record.get('seed', 0)} as in its "
            "training, or leave annotations out."
        )
        raise CourtsideError(
            f"{checkpoint} was trained on {len(seen)} of the test videos ({name_some(seen)}), "
            f"which would flatter its scores. {remedy}"
        )
    return [video for video, own in test.items() if own in validated]


def _write(path: Path, split: str, annotations: Mapping[str, Annotation]) -> None:
    write_annotations(path, {v: replace(own, split=split) for v, own in annotations.items()})


def _write_names(path: Path, videos: Sequence[str]) -> None:
    write_text(path, "".join(f"{video}\n" for video in videos))
