"""The workflow's splits -> those of one fold, and their shuffled twins."""

from pathlib import Path

from courtside.corpus.annotations import read_annotations, write_annotations
from courtside.corpus.manifest import usable_durations
from courtside.errors import CourtsideError
from courtside.experiments.folds import fold_splits
from courtside.experiments.shuffling import shuffled


def experiment_splits(
    videos: Path,
    splits: dict[str, Path],
    folder: Path,
    fold: int,
    folds: int | None = None,
    validation: float = 0.15,
    seed: int = 0,
) -> None:
    """`splits` has the files of train, validation and test. Without `folds`, they are kept."""
    members = {name: read_annotations(path) for name, path in splits.items()}
    if folds:
        usable = usable_durations(videos)
        every = {v: own for split in members.values() for v, own in split.items() if v in usable}
        members = fold_splits(every, fold, folds, validation, seed)
    for name in ("train", "test"):
        if not any(own.events for own in members[name].values()):
            raise CourtsideError(
                f"The {name} split{f' of fold {fold}' * bool(folds)} has no events, so nothing "
                "can be compared. Annotate videos of more games."
            )
    for name, annotations in members.items():
        write_annotations(folder / f"{name}.json", annotations)
        if name != "test":
            write_annotations(folder / f"shuffled_{name}.json", shuffled(annotations))
