"""Sentences for the parts of a play. Words for places and directions come from the geometry."""

import numpy as np

from courtside.basketball.actions import Action, Outcome
from courtside.simulation import court
from courtside.simulation.movement import Movement, Part

_DRIVE_METRES = 2.5
"""A dribble that ends this much nearer the basket is a drive."""
_NEAR_BASKET_METRES = 3.5
_ENDINGS = {Outcome.MADE: ("and scores", "and makes it"), Outcome.MISSED: ("but misses",)}


def describe(movement: Movement, rng: np.random.Generator) -> list[str]:
    """One sentence for each part."""
    sentences = []
    for previous, part in zip((None, *movement.parts[:-1]), movement.parts, strict=True):
        slots = [_subjects(part, previous), _predicates(part, movement)]
        if part.beat.outcome:
            slots.append(_ENDINGS[part.beat.outcome])
        sentences.append(" ".join(slot[rng.integers(len(slot))] for slot in slots) + ".")
    return sentences


def _subjects(part: Part, previous: Part | None) -> tuple[str, ...]:
    if previous is None:
        return ("A player",)
    if part.beat.action is Action.REBOUND:
        return ("A defender",) if part.beat.by_defence else ("A teammate",)
    return ("The teammate",) if previous.beat.action is Action.PASS else ("The player",)


def _predicates(part: Part, movement: Movement) -> tuple[str, ...]:
    beat, side = part.beat, movement.script.side
    before, after = movement.at(np.array([beat.start, beat.end])).place
    distance, _ = court.bearing(side, before[part.actor])
    match beat.action:
        case Action.HOLD:
            return ("stands and holds the ball",)
        case Action.DRIBBLE if beat.by_defence:
            return ("dribbles up the court", "brings the ball up the court")
        case Action.DRIBBLE:
            if distance - court.bearing(side, after[part.actor])[0] > _DRIVE_METRES:
                return ("drives to the basket", "drives toward the rim")
            place = _name(side, after[part.actor])
            return (f"dribbles to {place}", f"dribbles the ball to {place}")
        case Action.PASS:
            plain = ("passes to a teammate", "throws a pass to a teammate")
            if beat.by_defence:
                return plain
            place = _name(side, after[part.receiver])
            return (*plain, f"passes to a teammate near {place}")
        case Action.JUMP_SHOT:
            shot = "a long jump shot" if distance > court.THREE_POINT_RADIUS else "a jump shot"
            return (f"takes {shot}", f"rises for {shot}")
        case Action.LAYUP:
            return ("goes up for a layup", "tries a layup")
        case Action.REBOUND:
            return ("grabs the rebound", "jumps and grabs the rebound", "gets the rebound")
    raise ValueError(f"A script has no {beat.action}.")


def _name(side: int, place: complex) -> str:
    distance, degrees = court.bearing(side, place)
    if distance < _NEAR_BASKET_METRES:
        return "the basket"
    if abs(degrees) < 20:
        return "the top of the key"
    return "the wing" if abs(degrees) < 62 else "the baseline"
