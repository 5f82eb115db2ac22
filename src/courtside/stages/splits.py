"""Annotations and `videos.tsv` -> one annotation file for each split, keyed by video id."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from courtside.cache.store import Cache
from courtside.corpus.annotations import Annotation, repair, write_annotations
from courtside.corpus.keys import name_some
from courtside.corpus.manifest import imported_fingerprint, read_manifest
from courtside.corpus.splits import SPLITS, check_lengths, gather_annotations, make_splits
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

    Only `train` and `validation` are mended. `test` is as given, so that what cannot be read counts
    against the scores. `missing` lists the annotated videos that are absent or broken, and
    `not_held_out` the test videos that also choose the checkpoint. `start` is the model that
    training will go on from.
    """
    rows = read_manifest(videos)
    durations = {row.id: row.duration for row in rows if row.usable}
    annotated = gather_annotations(annotations, {row.id: row.path for row in rows}, instant)
    check_lengths(annotated, {row.id: row.duration for row in rows if row.status == "ok"})
    if absent := sorted(annotated.keys() - durations.keys()):
        log.warning("%d annotated videos are missing or broken: see %s.", len(absent), missing)
    _write_names(missing, absent)

    count = max(len(test), 1 + max(map(max, annotated.values())))
    given: list[dict[str, Annotation]] = [{} for _ in range(count)]
    for video, by_number in annotated.items():
        for number, annotation in by_number.items():
            # In data sets of other subjects, a long pause is no sign of a missing part.
            if not features and annotation.duration and annotation.annotated is None:
                annotation = replace(annotation, annotated=((0, math.inf),))
            duration = annotation.duration or durations.get(video)
            given[number][video] = replace(annotation, duration=duration)
    first = {video: given[min(by_number)][video] for video, by_number in annotated.items()}
    counted = {v: a for v, a in first.items() if v in durations or a.split in SPLITS[1:]}
    members = make_splits(counted, settings, seed)
    readable = {name: [v for v in split if v in durations] for name, split in members.items()}
    learned = {v: durations[v] for v in (*readable["train"], *readable["validation"])}
    repaired = within_videos(learned, *given)
    joined = {video: _joined(video, repaired) for video in readable["train"]}

    also_chose = sorted(set(readable["test"]) & set(readable["validation"]))
    if model := checkpoint or start:
        tested = fingerprints_of({video: durations[video] for video in readable["test"]}, features)
        validated = seen_by(model, tested, starting=not checkpoint)
        also_chose = validated if checkpoint else also_chose
    if not checkpoint and not any(annotation.events for annotation in joined.values()):
        raise CourtsideError(
            "The training split has no readable video with events. Annotate some, or set "
            "checkpoint=FOLDER to score a model that is already trained."
        )
    _write_names(not_held_out, also_chose)
    _write(train, "train", joined)
    held_out = {v: next(r[v] for r in repaired if v in r) for v in readable["validation"]}
    _write(validation, "validation", held_out)
    for path, reference in zip(test, given, strict=False):
        _write(path, "test", {v: reference[v] for v in members["test"] if v in reference})


def within_videos(
    durations: Mapping[str, float], *references: Mapping[str, Annotation]
) -> list[dict[str, Annotation]]:
    """Those of the videos of `durations`, mended so that a model can learn from them."""
    present = (
        {v: replace(each[v], duration=length) for v, length in durations.items() if v in each}
        for each in references
    )
    return repair(*present)


def _joined(video: str, references: Sequence[Mapping[str, Annotation]]) -> Annotation:
    parts = [reference[video] for reference in references if video in reference]
    events = sorted((event for part in parts for event in part.events), key=lambda e: e.start)
    stretches = tuple(s for part in parts for s in part.stretches()) if parts[1:] else None
    return replace(parts[0], events=tuple(events), annotated=stretches or parts[0].annotated)


def fingerprints_of(durations: Mapping[str, float], features: object) -> dict[str, str]:
    """`features` is a path if the videos have caches."""
    if isinstance(features, Path):
        return {v: Cache(features / v / "frames.h5").header.fingerprint for v in durations}
    return {video: imported_fingerprint(video, length) for video, length in durations.items()}


def seen_by(checkpoint: Path, test: Mapping[str, str], *, starting: bool = False) -> list[str]:
    """Of videos by fingerprint, those that it was validated on. Those it trained on are refused."""
    record = read_json(checkpoint / "settings.json")["training"]
    trained, validated = set(record["fingerprints"]), set(record["validation_fingerprints"])
    if seen := [video for video, content in test.items() if content in trained]:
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
    return [video for video, content in test.items() if content in validated]


def _write(path: Path, split: str, annotations: Mapping[str, Annotation]) -> None:
    write_annotations(path, {v: replace(a, split=split) for v, a in annotations.items()})


def _write_names(path: Path, videos: Sequence[str]) -> None:
    write_text(path, "".join(f"{video}\n" for video in videos))
