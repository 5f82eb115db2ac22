"""Giving annotations their videos, and dividing them into training, validation and test."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from courtside.corpus.annotations import Annotation, any_timed, check_durations, read_annotations
from courtside.corpus.attributes import read_categories
from courtside.corpus.keys import folded, match_keys
from courtside.errors import CourtsideError
from courtside.settings.data import INSTANT, SplitFiles, SplitSettings
from courtside.settings.run import Settings

SPLITS = ("train", "validation", "test")
SPELLINGS = {"training": "train", "testing": "test"}
SPELLINGS |= dict.fromkeys(("val", "valid", "validate"), "validation")

Gathered = dict[str, dict[int, Annotation]]


def annotation_files(source: Path | SplitFiles | None) -> list[tuple[str | None, int, Path]]:
    """Each file with its split, and its number among that split's references."""
    if isinstance(source, Path):
        return [(None, 0, source)]
    return [(split, n, path) for split, paths in source or () for n, path in enumerate(paths or ())]


def scored_references(source: Path | SplitFiles) -> int:
    """How many files annotate the videos that will be scored."""
    if isinstance(source, Path):
        return 1
    return len(source.test or source.validation or source.train or [None])


def gather_annotations(
    source: Path | SplitFiles, names: Mapping[str, str], instant: float = INSTANT
) -> Gathered:
    """Each video's annotations by reference number, given each id's file.

    Absent videos keep their own key.
    """
    gathered: Gathered = defaultdict(dict)
    for file_split, number, path in annotation_files(source):
        videos = [*names, *names.values(), *(PurePosixPath(n).name for n in names.values())]
        annotations = read_annotations(path, instant, videos)
        ids = _video_ids(list(annotations), names)
        for key, annotation in annotations.items():
            video = ids.get(key, key)
            split = _split_name(file_split or annotation.split, f"{path}, video {key}")
            if other := next((a for a in gathered[video].values() if a.split != split), None):
                raise CourtsideError(
                    f"{path}: the video {video} is in both the {other.split} and the {split} "
                    "split, which would flatter its scores. Keep it in one. Two references for "
                    "the same videos go under one split, as in validation: [val_1, val_2]."
                )
            if number in gathered[video]:
                raise CourtsideError(
                    f"{path}: {key} annotates {video} a second time. Join the two."
                )
            gathered[video][number] = replace(annotation, split=split)
    if not gathered.keys() & names.keys():
        raise CourtsideError(
            f"No annotation names one of the videos. "
            f"Annotations have {', '.join(list(gathered)[:3])}; "
            f"the videos are {', '.join(list(names.values())[:3])}.{_ending_hint(gathered, names)}"
        )
    return _joined_games(gathered)


def _joined_games(gathered: Gathered) -> Gathered:
    """One spelling for each game. Its videos share kits, players and a court, so also a split."""
    games: dict[str, str] = {}
    first_stated: dict[str, tuple[str, str]] = {}
    for video, references in sorted(gathered.items()):
        for number, annotation in references.items():
            if not (key := folded(annotation.game or "")):
                continue
            game = games.setdefault(key, str(annotation.game))
            references[number] = replace(annotation, game=game)
            if annotation.split:
                other, split = first_stated.setdefault(key, (video, annotation.split))
                if split != annotation.split:
                    raise CourtsideError(
                        f"The game {game} is in both the {split} split ({other}) and the "
                        f"{annotation.split} split ({video}), which would flatter the scores. "
                        "Give all of its videos one split in the annotations."
                    )
    return dict(gathered)


def check_lengths(gathered: Gathered, durations: Mapping[str, float]) -> None:
    """Refuse annotations that do not fit the videos' true `durations`, in seconds by id."""
    by_reference: dict[int, dict[str, Annotation]] = defaultdict(dict)
    for video, references in gathered.items():
        for number, annotation in references.items():
            by_reference[number][video] = replace(annotation, duration=durations.get(video))
    for annotations in by_reference.values():
        check_durations(annotations, "Annotations")


def check_annotations(settings: Settings, names: Mapping[str, str]) -> Gathered:
    """As `gather_annotations`, if the run's model can learn from them."""
    assert settings.annotations
    gathered = gather_annotations(settings.annotations, names, settings.instant)
    timed = any_timed(a for references in gathered.values() for a in references.values())
    if not settings.checkpoint:
        settings.spec.check_times(settings.model, timed)
    if settings.categories:
        read_categories(settings.categories, gathered)
    return gathered


def _ending_hint(keys: Iterable[str], names: Mapping[str, str]) -> str:
    """For features named as in ID_rgb.npy."""
    stems = {video.rpartition("_")[0] for video, name in names.items() if ".np" in name}
    hint = " Name each kind of feature by a pattern, such as folder/{id}_rgb.npy."
    return hint if match_keys(keys, stems) else ""


def _video_ids(keys: list[str], names: Mapping[str, str]) -> dict[str, str]:
    """A key may be a video's id, its path, or its file name where only one video has that."""
    owners = defaultdict(list)
    for video, name in names.items():
        owners[PurePosixPath(name).name].append(video)
    by_name = {name: videos[0] for name, videos in owners.items() if len(videos) == 1}
    ids: dict[str, str] = {}
    for spellings in ({v: v for v in names}, {n: v for v, n in names.items()}, by_name):
        # Twice, so that a second key for one video is found and refused, not taken for missing.
        for _ in range(2):
            left = (key for key in keys if key not in ids)
            ids |= {key: spellings[target] for key, target in match_keys(left, spellings).items()}
    return ids


def _split_name(written: str | None, place: str) -> str | None:
    if not written:
        return None
    name = SPELLINGS.get(folded(written), folded(written))
    if name not in SPLITS:
        raise CourtsideError(f"{place}: the split `{written}` is none of {', '.join(SPLITS)}.")
    return name


def make_splits(
    annotations: Mapping[str, Annotation], settings: SplitSettings, seed: int
) -> dict[str, list[str]]:
    """Splits that the annotations state are kept. Any other is drawn from training, by whole games.

    Data sets that withhold their test labels are scored on their validation videos. Those then
    serve as the test split, and the checkpoint is chosen on others. With `choose_on_test`, as in
    most published tables, the test videos are the validation videos too.
    """
    splits: dict[str, list[str]] = {name: [] for name in SPLITS}
    ordered = sorted(annotations.items())
    stated = {a.game: a.split for _, a in ordered if a.game and a.split}
    for video, annotation in ordered:
        splits[annotation.split or stated.get(annotation.game or "") or "train"].append(video)
    if not splits["test"]:
        splits["test"], splits["validation"] = splits["validation"], []

    by_game = defaultdict(list)
    for video in splits["train"]:
        game = annotations[video].game
        by_game[("game", game) if game else ("video", video)].append(video)
    # Ordered by a hash, so that adding or losing a video hardly changes where the others go.
    order = sorted(by_game, key=lambda game: hashlib.sha256(repr((seed, game)).encode()).digest())
    games = [by_game[game] for game in order if any(annotations[v].events for v in by_game[game])]
    total = len(splits["train"])
    validation = 0 if settings.choose_on_test else settings.validation
    shares = {"test": settings.test, "validation": validation}
    unstated = [name for name, share in shares.items() if share and not splits[name]]
    for number, name in enumerate(unstated):
        splits[name] = _draw(games, max(round(shares[name] * total), 1), len(unstated) - number)
    drawn = {*splits["test"], *splits["validation"]}
    splits["train"] = [video for video in splits["train"] if video not in drawn]
    if settings.choose_on_test and not splits["validation"]:
        splits["validation"] = splits["test"]
    return splits


def _draw(games: list[list[str]], wanted: int, spare: int) -> list[str]:
    """Take about `wanted` videos out of `games`, leaving `spare` games if any can be spared."""
    drawn: list[str] = []
    for game in list(games):
        if len(games) > spare and len(drawn) + len(game) / 2 <= wanted and len(drawn) < wanted:
            games.remove(game)
            drawn += game
    if not drawn and len(games) > 1:
        games.remove(drawn := min(games, key=len))
    return sorted(drawn)
