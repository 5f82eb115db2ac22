"""Which team attacks, by where the teams stand: defenders keep between their man and the hoop."""

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Entities
from courtside.perception.geometry import centres, sizes

RIM_ABOVE_HIPS_HEIGHTS = 1.2
FORESHORTENING = 1.5
"""A step away from the camera moves a player less in the picture than a step across it."""


def team_1_is_further_out(entities: Entities, aspect: float) -> np.ndarray:
    """(T,): by how many body heights, from the hoop and on average. NaN where it cannot be seen."""
    playing = (entities.role == Kind.PLAYER) & entities.rim_seen[:, None]
    body = np.ma.array(sizes(entities.boxes)[..., 1], mask=~playing).mean(1, keepdims=True)
    x, y = np.moveaxis((centres(entities.boxes) - entities.rim[:, None]) * [aspect, 1], -1, 0)
    away = np.ma.hypot(x / body, FORESHORTENING * (y / body - RIM_ABOVE_HIPS_HEIGHTS))
    first, second = (
        np.ma.masked_where(~playing | (entities.team != n), away).mean(1) for n in (0, 1)
    )
    return np.ma.filled(second - first, np.nan)
