"""A pass changes who has the ball. A path that strays to a head and back only looks like one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from courtside.basketball.actions import Action
from courtside.narration.actors import held_by, samples_around
from courtside.narration.calibration import Fact, log_odds
from courtside.narration.reading import SceneReading
from courtside.narration.spotting import Spot

BEFORE_SECONDS, AFTER_SECONDS = (-0.6, 0.1), (0.0, 0.8)
"""From a pass's start, and from its end."""


def weigh_passes(spots: Sequence[Spot], scene: SceneReading) -> list[Spot]:
    """The same spots, with each pass as much less sure as one player has the ball at both ends."""

    def holders(time: float, seconds: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
        belief = held_by(scene, samples_around(time, seconds))
        weights = belief.weights.ravel()
        # A faint belief must not count as a sure one.
        return belief.tracks.ravel(), weights / max(weights.sum(), 1)

    def weighed(spot: Spot) -> Spot:
        passers, before = holders(spot.start, BEFORE_SECONDS)
        receivers, after = holders(spot.end, AFTER_SECONDS)
        score = spot.score * float(1 - before @ (passers[:, None] == receivers) @ after)
        return replace(spot, score=score, evidence={Fact.OTHER_PLAY: (log_odds(score),)})

    return [weighed(spot) if spot.action is Action.PASS else spot for spot in spots]
