"""What to call the two teams of a video: by the colours of their kits, or by the user's names."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import linear_sum_assignment

from courtside.perception.tracking.kits import Teams, colour_distance
from courtside.settings.models import Colour

FILMED_COLOURS: dict[Colour, list[tuple[int, int, int]]] = {
    "white": [(47, 9, 6), (65, 6, 0), (88, 2, -2)],
    "grey": [(38, 5, 3), (52, 0, 0)],
    "black": [(20, 10, 0), (10, 2, 0)],
    "red": [(25, 21, 13), (34, 37, 16), (45, 56, 38)],
    "orange": [(47, 31, 24), (62, 38, 58)],
    "yellow": [(58, -7, 45), (82, 0, 68)],
    "green": [(33, -7, 8), (37, -20, 18), (52, -42, 28)],
    "blue": [(24, 14, -27), (36, 18, -44), (58, -6, -28)],
    "purple": [(16, 21, -12), (32, 40, -38)],
    "pink": [(66, 38, -2)],
}
"""CIELAB. A torso's colour has skin, lettering and shadow in it, so white is often quite dull."""

USUAL_TEAM = {"white": 0, "grey": 1, "black": 1}
UNUSUAL_TEAM_COST, MAX_PLAIN_CHROMA = 15.0, 25.0
"""Between two plain kits, the lighter is seldom grey."""
PALE_BLUE = 7.0
"""In warm light it looks grey, but for being this much bluer than the white beside it."""
MIN_KIT_DISTANCE = 10.0
"""Kits that differ by less are one kit, as in a practice."""
NAMED_COLOUR_BONUS = 8.0
"""A colour that the user has named wins over another that is no more than this much nearer."""


def kit_names(teams: Teams, named: Mapping[str, Colour]) -> list[Colour] | None:
    """The colours of team 0 and team 1. They are two different ones, or else unknown."""
    if colour_distance(*teams.colours) < MIN_KIT_DISTANCE:
        return None
    colours, cost = list(FILMED_COLOURS), np.zeros((2, len(FILMED_COLOURS)))
    for column, colour in enumerate(colours):
        apart = colour_distance(teams.colours[:, None], np.array(FILMED_COLOURS[colour])).min(1)
        cost[:, column] = apart - NAMED_COLOUR_BONUS * (colour in named.values())
        if colour in USUAL_TEAM and colour not in named.values():
            other = 1 - USUAL_TEAM[colour]
            beside_a_colour = other == 1 and np.hypot(*teams.colours[0, 1:]) > MAX_PLAIN_CHROMA
            cost[other, column] += UNUSUAL_TEAM_COST * (not beside_a_colour)
    names = [colours[column] for column in linear_sum_assignment(cost)[1]]
    is_bluer = teams.colours[0, 2] - teams.colours[1, 2] >= PALE_BLUE
    if names == ["white", "grey"] and is_bluer and "grey" not in named.values():
        return ["white", "blue"]
    return names
