"""What is said about a spot: each fact with its probability, or null below its bar."""

from typing import NamedTuple

from courtside.basketball.actions import Action, Facts, Outcome
from courtside.narration.calibration import Calibration, Fact, probability_of
from courtside.narration.spotting import Spot

MIN_KIND_PROBABILITY, MIN_OUTCOME_PROBABILITY, MIN_TEAM_PROBABILITY = 0.75, 0.85, 0.75


class Verdict(NamedTuple):
    facts: Facts
    action_probability: float | None
    outcome_probability: float | None


def decide(spot: Spot, calibration: Calibration) -> Verdict:
    weighed = {fact: probability_of(fact, spot.evidence, calibration) for fact in spot.evidence}
    action, happened = spot.action, spot.score
    if spot.family is not Action.SHOT:
        [happened] = weighed.values()
    elif weighed[Fact.KIND] >= MIN_KIND_PROBABILITY:
        happened *= weighed[Fact.KIND]
    else:
        action = Action.SHOT
    made = weighed.get(Fact.BASKET, weighed.get(Fact.PATH_BASKET, 0.5))
    if (sureness := max(made, 1 - made)) < MIN_OUTCOME_PROBABILITY:
        return Verdict(Facts(action), round(happened, 3) if action else None, None)
    outcome = Outcome.MADE if made > 0.5 else Outcome.MISSED
    return Verdict(Facts(action, outcome), round(happened, 3), round(sureness, 3))
