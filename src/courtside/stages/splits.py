"""Annotations and `videos.tsv` -> one annotation file for each split, keyed by video id."""

import logging
from dataclasses import replace
from pathlib import Path

from courtside.corpus.annotations import repair, write_annotations
from courtside.corpus.manifest import read_manifest
from courtside.corpus.splits import gather_annotations, make_splits, splittable
from courtside.files import write_text
from courtside.settings import SplitFiles, SplitSettings

log = logging.getLogger(__name__)


def splits(
    annotations: Path | SplitFiles,
    videos: Path,
    train: Path,
    validation: Path,
    test: Path,
    missing: Path,
    settings: SplitSettings = SplitSettings(),
    seed: int = 0,
) -> None:
    """`missing` lists the annotated videos that are absent or broken."""
    rows = read_manifest(videos)
    durations = {row.id: row.duration for row in rows if row.usable}
    annotated = gather_annotations(annotations, {row.id: row.path for row in rows})
    absent = sorted(annotated.keys() - durations.keys())
    if absent:
        log.warning(
            "%d annotated videos are missing or broken. %s lists them.", len(absent), missing
        )
    write_text(missing, "".join(f"{video}\n" for video in absent))

    kept = repair(
        {
            video: replace(annotation, duration=durations.get(video, annotation.duration))
            for video, annotation in splittable(annotated, durations).items()
        }
    )
    for (name, members), path in zip(
        make_splits(kept, settings, seed).items(), (train, validation, test), strict=True
    ):
        listed = [video for video in members if name == "test" or video in durations]
        write_annotations(path, {video: replace(kept[video], split=name) for video in listed})
