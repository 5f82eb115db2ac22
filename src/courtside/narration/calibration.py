"""From the evidence for a fact to its probability, by logistic regression on unseen footage."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cache

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from courtside.files import read_json
from courtside.weights.catalog import SHIPPED_CALIBRATION


class Fact(StrEnum):
    SHOT = "shot"
    """From the narrator's log-odds of a shot, and the judge's of an arrival and a basket."""
    BASKET = "basket"
    """From the narrator's log-odds of a basket, and the judge's."""
    KIND = "kind"
    """From the narrator's log-odds, and how well the time to the arrival suits that kind."""
    PATH_BASKET = "path_basket"
    DRIBBLE = "dribble"
    OTHER_PLAY = "other_play"
    """These three are from the narrator's log-odds alone."""
    TEAM = "team"
    """From who holds the ball in a possession's last play and before, and from the formation."""


Evidence = Mapping[Fact, tuple[float, ...]]
Calibration = Mapping[Fact, Sequence[float]]
"""A weight for each piece of evidence, and lastly the bias."""

PRIOR: Calibration = {
    Fact.SHOT: (0.5, 0.5, 0.3, 0.0),
    Fact.BASKET: (0.2, 0.8, 0.0),
    Fact.KIND: (0.5, 0.5, 0.0),
    Fact.PATH_BASKET: (0.35, 0.0),
    Fact.DRIBBLE: (0.25, 0.0),
    Fact.OTHER_PLAY: (0.25, 0.0),
    Fact.TEAM: (0.6, 0.6, 1.2, 0.0),
}
"""The narrator learns passes and dribbles from simulations, and is far too sure of real ones."""
WEIGHT_DEVIATION, BIAS_DEVIATION = 0.3, 1.5
"""From the prior. A hundred shots that part cleanly would otherwise make every fact certain."""


@cache
def shipped_calibration() -> Calibration:
    return {Fact(fact): weights for fact, weights in read_json(SHIPPED_CALIBRATION).items()}


def log_odds(probability: float) -> float:
    return float(logit(np.clip(probability, 0.005, 0.995)))


def probability_of(fact: Fact, evidence: Evidence, calibration: Calibration) -> float:
    return float(expit(np.dot(calibration[fact], [*evidence[fact], 1])))


def calibrate(fact: Fact, examples: Sequence[tuple[Sequence[float], bool]]) -> list[float]:
    """The most probable weights, given each example's evidence and whether the fact held."""
    prior = np.array(PRIOR[fact])
    signed = np.reshape([np.append(x, 1) * (2 * y - 1) for x, y in examples], (-1, len(prior)))
    deviations = np.append([WEIGHT_DEVIATION] * (len(prior) - 1), BIAS_DEVIATION)

    def cost(weights: np.ndarray) -> float:
        return (((weights - prior) / deviations) ** 2).sum() / 2 - log_expit(signed @ weights).sum()

    return minimize(cost, prior).x.round(3).tolist()
