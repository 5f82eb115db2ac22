"""The actions of basketball, and which of them a sentence names."""

import re
from enum import StrEnum
from typing import NamedTuple


class Action(StrEnum):
    HOLD = "hold"
    DRIBBLE = "dribble"
    PASS = "pass"
    SHOT = "shot"
    """Of a kind that is not known."""
    JUMP_SHOT = "jump_shot"
    LAYUP = "layup"
    DUNK = "dunk"
    FREE_THROW = "free_throw"
    REBOUND = "rebound"
    STEAL = "steal"

    @property
    def family(self) -> "Action":
        return Action.SHOT if self in SHOTS else self


class Outcome(StrEnum):
    MADE = "made"
    MISSED = "missed"


SHOTS = (Action.JUMP_SHOT, Action.LAYUP, Action.DUNK, Action.FREE_THROW)


class Facts(NamedTuple):
    action: Action | None = None
    outcome: Outcome | None = None


def _words(patterns: dict[str, str]) -> re.Pattern[str]:
    named = (rf"\b(?P<{name}>{pattern})\b" for name, pattern in patterns.items())
    return re.compile("|".join(named), re.IGNORECASE)


_KINDS = {
    "jump_shot": r"jump[- ]?shots?|jumpers?|three[- ]pointers?",
    "layup": r"lay[- ]?ups?|lays|laying",
    "dunk": r"dunk\w*|slams?",
    "free_throw": r"free[- ]throws?(?![- ]line)",
}
_KIND = _words(_KINDS)
_ACTION = _words(
    _KINDS
    | {
        "shot": r"shots?(?! clock)|shoots?|shooting|scores|scored",
        "pass": r"pass|passes|passed|passing|inbounds?",
        "rebound": r"rebound\w*",
        "dribble": r"dribbl\w+|drives?|driving",
        "steal": r"steals?|stealing|stole|intercept\w*",
    }
)
_MISSED = re.compile(
    r"\b(?:(?<!not )miss(?:es|ed|ing)?|blocked|no good|(?:not|fails to) (?:score|go|fall|make))\b",
    re.I,
)
_MADE = re.compile(
    r"\b(?:scor(?:es?|ed|ing)|(?:makes|made) (?:it|the|an?|his|her)|hits an?|sinks|goes in)\b", re.I
)


def read_facts(sentence: str) -> Facts:
    """What an English sentence says. It is about the first action that it names."""
    first = _ACTION.search(sentence)
    if not first:
        return Facts()
    action = Action(str(first.lastgroup))
    if action.family is not Action.SHOT:
        return Facts(action)
    kind = _KIND.search(sentence)
    made = Outcome.MADE if _MADE.search(sentence) else None
    outcome = Outcome.MISSED if _MISSED.search(sentence) else made
    return Facts(Action(str(kind.lastgroup)) if kind else action, outcome)
