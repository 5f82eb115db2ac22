"""What a shot is worth, from its distance alone."""

from collections.abc import Sequence

import numpy as np

from courtside.basketball.court import COURTS, CourtName
from courtside.game.sightings import Range

RIM_METRES, BEYOND_ARC_METRES = (1.5, 2.5), (-0.4, 0.2, 1.2, 3.0)
SHOTS_PER_METRE = 0.17, 0.06, 0.05, 0.16, 0.16, 0.01
"""The share of shots in a metre at each of those distances. Most are at the rim or just behind
the arc."""
FREE_THROWS_PER_METRE, LINE_METRES = 0.12, 0.4
"""How much nearer or further than the line a free throw may be."""
COURT_SHARES: dict[CourtName, float] = {"nba": 0.1, "fiba": 0.35, "ncaa": 0.15, "high_school": 0.4}
"""A guess, for video whose lines do not tell. An arena's nearly always do, so it is mostly gyms."""


def points_probabilities(
    span: Range, courts: Sequence[CourtName], *, may_be_free_throw: bool
) -> dict[int, float]:
    """Of 1, 2 and 3 points, on any of these courts."""
    metres, weights = np.array(span.metres), np.zeros(3)
    for name in courts:
        court = COURTS[name]
        arc = (2 * court.arc_radius + court.corner_three) / 3
        knots = np.r_[RIM_METRES, np.add(arc, BEYOND_ARC_METRES)]
        usual = np.interp(metres, knots, SHOTS_PER_METRE)
        at_line = may_be_free_throw & (np.abs(metres - court.free_throw_distance) <= LINE_METRES)
        shots = FREE_THROWS_PER_METRE * at_line.sum(), *np.bincount(metres > arc, usual, 2)
        weights += COURT_SHARES[name] * np.array(shots)
    return dict(enumerate((weights / weights.sum()).tolist(), 1))
