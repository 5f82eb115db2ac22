"""Where to seek the ball. From a tripod, most of a picture is wall and floor that never change."""

from collections.abc import Sequence

import cv2
import numpy as np

from courtside.perception.detector.ball_places import SPOTTER_STRIDE
from courtside.perception.detector.change import LEVELS, UNKNOWN
from courtside.perception.detector.grid import STRIDE
from courtside.perception.geometry import WHOLE_PICTURE

Part = tuple[slice, slice]
"""Rows and columns."""

MIN_GREY_LEVELS, CELL = 12, 4
"""A square of so many pixels has moved if it differs by so much on average."""
MARGIN = 40
"""The spotter also reads what is round a ball."""
SIZE_STEP = 96
"""Each new size costs the spotter time and memory, so the sides are multiples of this."""


def moving_part(picture: np.ndarray, window: np.ndarray = WHOLE_PICTURE) -> Part | None:
    """The box round all that moves in this window of a picture `with_change`, or all of a still."""
    height, width = picture.shape[:2]
    if picture[0, 0, 3] == UNKNOWN or min(height, width) < CELL:
        return slice(0, height), slice(0, width)
    change = cv2.extractChannel(picture, 3)
    cells = cv2.resize(change, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
    x0, y0, x1, y1 = np.rint(window * np.tile(cells.shape[::-1], 2)).astype(int)
    has_moved = np.zeros_like(cells)
    has_moved[y0:y1, x0:x1] = cells[y0:y1, x0:x1] > LEVELS[MIN_GREY_LEVELS]
    left, top, across, down = (CELL * value for value in cv2.boundingRect(has_moved))
    return (_around(top, down, height), _around(left, across, width)) if down else None


def spanning(parts: Sequence[Part]) -> Part:
    rows, columns = (
        slice(min(span.start for span in spans), max(span.stop for span in spans))
        for spans in zip(*parts, strict=True)
    )
    return rows, columns


def cells_of(span: slice, piece: slice) -> slice:
    """In the grid that the spotter makes of this piece of the picture."""
    stop = span.stop + -span.stop % SPOTTER_STRIDE
    return slice((span.start - piece.start) // STRIDE, (stop - piece.start) // STRIDE)


def _around(start: int, length: int, whole: int) -> slice:
    """It begins on the spotter's grid, so its cells are those of the whole picture."""
    first, stop = max(start - MARGIN, 0), min(start + length + MARGIN, whole)
    first -= first % SPOTTER_STRIDE
    size = stop - first + (first - stop) % SIZE_STEP
    first = max(min(first, whole + -whole % SPOTTER_STRIDE - size), 0)
    return slice(first, min(first + size, whole))
