"""The workflow's splits -> those of one fold, and their shuffled copies."""

from dataclasses import replace
from pathlib import Path

from courtside.corpus.annotations import read_annotations, write_annotations
from courtside.corpus.manifest import read_manifest, usable_durations
from courtside.corpus.splits import gather_annotations
from courtside.errors import CourtsideError
from courtside.experiments.folds import fold_splits
from courtside.experiments.shuffling import shuffled
from courtside.settings.data import INSTANT, SplitFiles
from courtside.stages.splits import within_videos


def experiment_splits(
    videos: Path,
    train: Path,
    validation: Path,
    test: Path,
    annotations: Path | SplitFiles,
    folder: Path,
    fold: int,
    folds: int | None = None,
    share: float = 0.15,
    seed: int = 0,
    instant: float = INSTANT,
) -> None:
    """Without `folds`, the splits are kept. `share` of a fold's other games are for validation."""
    files = {"train": train, "validation": validation, "test": test}
    splits = {name: read_annotations(path) for name, path in files.items()}
    if folds:
        [tested] = within_videos(usable_durations(videos), splits["test"])
        pooled = {**splits["train"], **splits["validation"], **tested}
        splits = fold_splits(pooled, fold, folds, share, seed)
        names = {row.id: row.path for row in read_manifest(videos)}
        given = gather_annotations(annotations, names, instant)
        splits["test"] = {
            video: replace(next(iter(given[video].values())), duration=mended.duration)
            for video, mended in splits["test"].items()
        }
    for name in ("train", "test"):
        if not any(annotation.events for annotation in splits[name].values()):
            place = f"The {name} split of fold {fold}" if folds else f"The {name} split"
            raise CourtsideError(
                f"{place} has no events, so nothing can be compared. Annotate videos of more games."
            )
    for name, split in splits.items():
        write_annotations(folder / f"{name}.json", split)
        if name != "test":
            write_annotations(folder / f"shuffled_{name}.json", shuffled(split))
