"""Where on the court a play's player stood, and how likely a shot was a three."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from courtside.basketball.court import Court
from courtside.cache.records import Entities
from courtside.game.places import nearer_end
from courtside.game.sightings import Place
from courtside.perception.calibration.homography import feet_on_the_floor

LINE_SPREAD_METRES = 0.15
UNSURE_SHOOTER_WEIGHT = 0.7
"""Where no one track has most of the belief, the shooter may be none of them."""
MAX_OUTSIDE_METRES, MIN_HOLDER_SHARE = 1.0, 0.5


def find_place(
    people: Entities,
    homographies: np.ndarray,
    holders: Mapping[int, float],
    track: int | None,
    court: Court,
    *,
    is_shot: bool,
) -> Place:
    """From the samples in which the player stands. `holders` has each track's probability."""
    feet = feet_on_the_floor(homographies, people.boxes)
    standing = {}
    for holder in holders:
        places = feet[people.track == holder]
        if len(places := places[court.outside(places) <= MAX_OUTSIDE_METRES]):
            standing[holder] = np.median(places, 0)
    position = (*standing[track].round(2).tolist(),) if track in standing else None
    shares = [holders[holder] for holder in standing]
    if not is_shot or sum(shares) < MIN_HOLDER_SHARE:
        return Place(position)
    end = nearer_end(tuple(np.average(list(standing.values()), 0, shares)), court)
    beyond = np.array(
        [court.beyond_arc(*court.from_basket(place, end)) for place in standing.values()]
    )
    three = np.average(expit(beyond / LINE_SPREAD_METRES), weights=shares)
    if track is None:
        three = 0.5 + UNSURE_SHOOTER_WEIGHT * (three - 0.5)
    return Place(position, round(float(three), 3), end)
