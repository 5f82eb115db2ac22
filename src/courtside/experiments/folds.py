"""Cross-validation by game."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from courtside.corpus.annotations import Annotation
from courtside.corpus.splits import make_splits
from courtside.errors import CourtsideError
from courtside.settings.data import SplitSettings


def deal_games(annotations: Mapping[str, Annotation], count: int) -> list[list[str]]:
    """Each fold's videos. The largest game goes first, to the fold that has the fewest."""
    games = defaultdict(list)
    for video, annotation in sorted(annotations.items()):
        games[("game", annotation.game) if annotation.game else ("video", video)].append(video)
    if len(games) < count:
        raise CourtsideError(
            f"experiments.folds is {count}, but the annotated videos are of {len(games)} games."
        )
    folds: list[list[str]] = [[] for _ in range(count)]
    for game in sorted(games.values(), key=len, reverse=True):
        min(folds, key=len).extend(game)
    return folds


def fold_splits(
    annotations: Mapping[str, Annotation], fold: int, count: int, validation: float, seed: int
) -> dict[str, dict[str, Annotation]]:
    """Fold `fold`, from 1, is the test split. Validation is drawn from the other games."""
    tested = set(deal_games(annotations, count)[fold - 1])
    stated = {v: replace(a, split="test" if v in tested else None) for v, a in annotations.items()}
    members = make_splits(stated, SplitSettings(validation=validation), seed)
    return {
        split: {video: replace(annotations[video], split=split) for video in videos}
        for split, videos in members.items()
    }
