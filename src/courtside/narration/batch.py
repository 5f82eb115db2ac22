"""What the geometry narrator reads and learns from, for one scene and for a padded batch."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from courtside.basketball.actions import SHOTS, Action, Facts, Outcome
from courtside.captioning.narrator.batch import pad_fields

FAMILIES = (Action.DRIBBLE, Action.PASS, Action.SHOT, Action.REBOUND, Action.STEAL, None)
"""What is spotted. None stands for all that a user's sentences name besides."""
OUTCOMES = (Outcome.MADE, Outcome.MISSED)
UNKNOWN = -1


def encode_facts(facts: Facts) -> list[int]:
    """The family, the kind of shot and the outcome, as numbers."""
    action, outcome = facts
    return [
        FAMILIES.index(action.family if action and action.family in FAMILIES else None),
        SHOTS.index(action) if action in SHOTS else UNKNOWN,
        OUTCOMES.index(outcome) if outcome else UNKNOWN,
    ]


@dataclass(frozen=True)
class Example:
    """The first three are those of `cues.Inputs`. In a batch, each has a leading axis."""

    play: Tensor
    players: Tensor
    skeletons: Tensor
    real: Tensor
    """(time,): false where a batch is padded."""
    annotated: Tensor
    """(time,): true where the lack of an event means that nothing happens."""
    holder: Tensor
    """(time,): which of the players truly has the ball, NEIGHBOURS for none, or UNKNOWN."""
    segments: Tensor
    """(events, 2), in seconds from the first sample."""
    facts: Tensor
    """(events, 3), from `encode_facts`."""
    words: Tensor
    """(events, words), each sentence closed by END and padded with PAD."""

    def to(self, device: torch.device) -> "Example":
        values = (getattr(self, field.name).to(device) for field in fields(self))
        return Example(*(value.float() if value.is_floating_point() else value for value in values))


def collate(examples: Sequence[Example]) -> Example:
    return Example(**pad_fields(examples))
