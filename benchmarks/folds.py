"""The three folds of the real plays. No game is in two."""

from collections.abc import Mapping

from courtside.corpus.annotations import Annotation

FOLDS = ("odd", "even", "g16")


def fold_of(annotation: Annotation) -> str:
    game = str(annotation.game)
    return game if game == "g16" else "odd" if int(game[1:]) % 2 else "even"


def split(
    annotations: Mapping[str, Annotation], fold: str
) -> tuple[dict[str, Annotation], dict[str, Annotation]]:
    """The videos to train on, and those to score."""
    scored = {video: entry for video, entry in annotations.items() if fold_of(entry) == fold}
    return {video: entry for video, entry in annotations.items() if video not in scored}, scored
