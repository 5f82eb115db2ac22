"""What the line finder sees and gives, and the court's lines as points to compare with it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from courtside.basketball.court import Court, Line

WIDTH, HEIGHT = 512, 288
"""Every picture is squeezed to this, which a homography takes in its stride."""
PLACE_STRIDE, LINE_STRIDE = 16, 4


class CourtMaps(NamedTuple):
    places: np.ndarray
    """(rows, columns, 2): from -1 to 1 across the court."""
    on_court: np.ndarray
    """(rows, columns) probabilities."""
    lines: np.ndarray
    """(kinds, rows, columns) probabilities, four times as fine."""


class LinePoints(NamedTuple):
    places: np.ndarray
    normals: np.ndarray


@cache
def line_points(court: Court, spacing: float = 0.05) -> list[LinePoints]:
    """Evenly spaced, for each kind of line."""
    parts: dict[Line, list[np.ndarray]] = {line: [] for line in Line}
    for line, path in court.lines():
        along = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
        steps = np.arange(0, along[-1], spacing)
        places = np.column_stack([np.interp(steps, along, axis) for axis in path.T])
        normals = np.gradient(places, axis=0)[:, ::-1] * [1, -1]
        parts[line].append(np.stack([places, normals / np.linalg.norm(normals, axis=1)[:, None]]))
    return [LinePoints(*np.concatenate(paths, 1)) for paths in parts.values()]
