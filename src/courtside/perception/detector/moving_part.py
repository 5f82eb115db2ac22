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
SIDES, MAX_SIDE_SHARE = (352, 576, 896), 0.8
"""The spotter is compiled for each size, so it reads a piece with these sides, or the picture's."""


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


def piece_with(parts: Sequence[Part], height: int, width: int) -> Part:
    """Of a picture of this size. It may reach into the padding."""
    rows, columns = map(_span_with, zip(*parts, strict=True), (height, width))
    return rows, columns


def cells_of(span: slice, piece: slice) -> slice:
    """In the grid that the spotter makes of this piece of the picture."""
    stop = span.stop + -span.stop % SPOTTER_STRIDE
    return slice((span.start - piece.start) // STRIDE, (stop - piece.start) // STRIDE)


def _around(start: int, length: int, whole: int) -> slice:
    """It begins on the spotter's grid, so its cells are those of the whole picture."""
    first, stop = max(start - MARGIN, 0), min(start + length + MARGIN, whole)
    return slice(first - first % SPOTTER_STRIDE, stop)


def _span_with(spans: Sequence[slice], whole: int) -> slice:
    first, stop = min(span.start for span in spans), max(span.stop for span in spans)
    whole += -whole % SPOTTER_STRIDE
    side = next((side for side in SIDES if stop - first <= side <= MAX_SIDE_SHARE * whole), whole)
    spare_cells = (side - (stop - first)) // SPOTTER_STRIDE
    first = min(max(first - spare_cells // 2 * SPOTTER_STRIDE, 0), whole - side)
    return slice(first, first + side)
