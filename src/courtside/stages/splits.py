"""Annotations and `videos.tsv` -> one annotation file for each split, keyed by video id."""

import logging
from dataclasses import replace
from pathlib import Path

from courtside.cache.store import Cache
from courtside.corpus.annotations import repair, write_annotations
from courtside.corpus.manifest import read_manifest
from courtside.corpus.splits import gather_annotations, make_splits
from courtside.errors import CourtsideError
from courtside.files import read_json, write_text
from courtside.settings.run import SplitFiles, SplitSettings

log = logging.getLogger(__name__)


def splits(
    annotations: Path | SplitFiles,
    videos: Path,
    features: Path,
    train: Path,
    validation: Path,
    test: Path,
    missing: Path,
    settings: SplitSettings = SplitSettings(),
    seed: int = 0,
    checkpoint: Path | None = None,
) -> None:
    """`missing` lists the annotated videos that are absent or broken.

    What cannot be read of the test split stays in it, so that it counts against the scores.
    """
    rows = read_manifest(videos)
    usable = {row.id: row for row in rows if row.usable}
    annotated = gather_annotations(annotations, {row.id: row.path for row in rows})
    if absent := sorted(annotated.keys() - usable.keys()):
        log.warning("%d annotated videos are missing or broken: see %s.", len(absent), missing)
    write_text(missing, "".join(f"{video}\n" for video in absent))

    counted = {
        v: a for v, a in annotated.items() if v in usable or a.split in ("validation", "test")
    }
    members = make_splits(counted, settings, seed)
    kept = {}
    for name, own in members.items():
        for video in own:
            row = usable.get(video)
            if row and (row.status == "ok" or name != "test"):
                kept[video] = replace(annotated[video], split=name, duration=row.duration)
            elif name == "test":
                kept[video] = replace(annotated[video], split=name)
    kept = repair(kept)

    if checkpoint:
        _refuse_known_videos(checkpoint, features, [v for v in members["test"] if v in usable])
    elif not any(kept[video].events for video in members["train"]):
        raise CourtsideError(
            "The training split has no readable video with events. Annotate some, or set "
            "checkpoint=FOLDER to score a model that is already trained."
        )
    for name, path in {"train": train, "validation": validation, "test": test}.items():
        write_annotations(path, {video: own for video, own in kept.items() if own.split == name})


def _refuse_known_videos(checkpoint: Path, features: Path, test: list[str]) -> None:
    known = set(read_json(checkpoint / "settings.json")["training"]["fingerprints"])
    seen = [v for v in test if Cache(features / v / "frames.h5").header.fingerprint in known]
    if seen:
        raise CourtsideError(
            f"{checkpoint} was trained or validated on {len(seen)} of the test videos "
            f"({', '.join(seen[:5])}), which would flatter its scores. State the splits in the "
            "annotations, use the seed that it was trained with, or leave annotations out."
        )
