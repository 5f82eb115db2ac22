"""Sentences for deeds. They name only what positions can show, and begin with "A player"."""

import numpy as np

from courtside.corpus.actions import Action, Outcome

_WORDINGS = {
    (Action.DRIBBLE, ""): ("dribbles the ball", "dribbles the ball", "keeps dribbling"),
    (Action.DRIBBLE, "drive"): ("drives toward the basket", "drives to the basket"),
    (Action.DRIBBLE, "up"): ("dribbles the ball up the court", "dribbles up the court"),
    (Action.PASS, ""): (
        "passes the ball to a teammate",
        "passes the ball to a teammate",
        "passes to a teammate",
    ),
    (Action.PASS, "bounce"): ("throws a bounce pass to a teammate",),
    (Action.PASS, "long"): ("throws a long pass to a teammate",),
    (Action.SHOT, ""): ("shoots the ball", "takes a shot"),
    (Action.JUMP_SHOT, ""): ("takes a jump shot", "rises for a jump shot"),
    (Action.JUMP_SHOT, "long"): ("takes a long jump shot", "takes a jump shot from outside"),
    (Action.LAYUP, ""): ("goes up for a layup", "tries a layup"),
    (Action.DUNK, ""): ("dunks the ball", "goes up for a dunk"),
    (Action.FREE_THROW, ""): ("shoots a free throw", "takes a free throw"),
    (Action.REBOUND, ""): ("grabs the rebound", "grabs the rebound", "gets the rebound"),
    (Action.REBOUND, "offensive"): ("grabs the offensive rebound",),
    (Action.STEAL, ""): ("steals the ball",),
}
_ENDINGS = {
    None: ("",),
    Outcome.MADE: (" and scores", " and scores", " and makes it"),
    Outcome.MISSED: (" but misses",),
}
_PLAINLY = 0.35
"""So often a detail is left out, and the narrator then names one only where it is fairly sure."""


def comment(
    action: Action, outcome: Outcome | None, rng: np.random.Generator, detail: str = ""
) -> str:
    if (action, detail) not in _WORDINGS or rng.random() < _PLAINLY:
        detail = ""
    deeds, endings = _WORDINGS[action, detail], _ENDINGS[outcome]
    return f"A player {deeds[rng.integers(len(deeds))]}{endings[rng.integers(len(endings))]}."


def every_sentence() -> list[str]:
    """Enough to hold every word that `comment` can say."""
    endings = [ending for own in _ENDINGS.values() for ending in own]
    return ["A player", *(deed for own in _WORDINGS.values() for deed in own), *endings]
