"""Stock sentences for facts. They name only what positions can show."""

from itertools import chain

import numpy as np

from courtside.basketball.actions import Action, Facts, Outcome
from courtside.basketball.game import Team

SUBJECT = "A player"
_PHRASES: dict[tuple[Action | None, str], tuple[str, ...]] = {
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
_OTHER_ACTION = "has the ball"
_PLAIN_PROBABILITY = 0.35
"""So often a detail is left out, and the narrator then names one only where it is fairly sure."""


def phrases(facts: Facts) -> list[str]:
    """Each way to say what a player does, with and without a detail. The first is plain."""
    verbs = [verb for key, group in _PHRASES.items() if key[0] == facts.action for verb in group]
    endings = _ENDINGS[facts.outcome]
    return list(dict.fromkeys(verb + end for verb in verbs or [_OTHER_ACTION] for end in endings))


def plain_phrases(facts: Facts) -> list[str]:
    """Those that state nothing but the facts."""
    verbs = _PHRASES.get((facts.action, ""), (_OTHER_ACTION,))
    return [
        verb + end for verb in verbs if verb != "keeps dribbling" for end in _ENDINGS[facts.outcome]
    ]


def describe(phrase: str, team: Team | None = None, subject: str | None = None) -> str:
    side = "" if team is None else f" ({team.name})" if team.name else f" in {team.kit}"
    return f"{subject or SUBJECT}{side} {phrase}."


def comment(
    action: Action, outcome: Outcome | None, rng: np.random.Generator, detail: str = ""
) -> str:
    """A sentence that is drawn at random."""
    if (action, detail) not in _PHRASES or rng.random() < _PLAIN_PROBABILITY:
        detail = ""
    verbs, endings = _PHRASES.get((action, detail), (_OTHER_ACTION,)), _ENDINGS[outcome]
    return describe(verbs[rng.integers(len(verbs))] + endings[rng.integers(len(endings))])


def every_sentence() -> list[str]:
    """Enough to hold every word of the phrases."""
    return [SUBJECT, *chain(*_PHRASES.values(), *_ENDINGS.values())]
