"""Boxes and points in fractions of the picture."""

from functools import lru_cache

import numpy as np
from pycocotools.mask import iou

from courtside.cache.labels import Kind
from courtside.cache.records import Detections

USUAL_BODY = 0.2
"""A player's height in a broadcast, in picture heights."""
CUT_OFF_HEIGHT, CUT_OFF_BOTTOM, CUT_OFF_WIDTH = 0.6, 0.89, 0.5
"""A box so tall and so low in the picture, and so wide for its height, is a close-up's."""
BODY_WIDTHS = 3.0
WHOLE_PICTURE = np.array([0.0, 0.0, 1.0, 1.0])


def centres(boxes_xyxy: np.ndarray) -> np.ndarray:
    return (boxes_xyxy[..., :2] + boxes_xyxy[..., 2:]) / 2


def sizes(boxes_xyxy: np.ndarray) -> np.ndarray:
    return boxes_xyxy[..., 2:] - boxes_xyxy[..., :2]


def is_cut_off(boxes_xyxy: np.ndarray, aspect: float) -> np.ndarray:
    """Whether each holds only the upper part of a body, as in a close-up."""
    widths, heights = np.moveaxis(sizes(boxes_xyxy) * [aspect, 1], -1, 0)
    is_low = boxes_xyxy[..., 3] > CUT_OFF_BOTTOM
    return is_low & (heights > CUT_OFF_HEIGHT) & (widths > CUT_OFF_WIDTH * heights)


def whole_heights(boxes_xyxy: np.ndarray, aspect: float) -> np.ndarray:
    """Of the bodies in these boxes, with what is cut off."""
    widths, heights = np.moveaxis(sizes(boxes_xyxy) * [aspect, 1], -1, 0)
    return np.where(is_cut_off(boxes_xyxy, aspect), BODY_WIDTHS * widths, heights)


def body_heights(detections: Detections) -> np.ndarray:
    """A typical player's height in each sample, or the usual one where there is no player."""
    heights = np.ma.array(sizes(detections.boxes)[..., 1], mask=detections.kind != Kind.PLAYER)
    return np.ma.filled(np.ma.median(heights, -1), USUAL_BODY)


def distance(first: np.ndarray, second: np.ndarray, aspect: float) -> np.ndarray:
    """Between (..., 2) points, in picture heights."""
    return np.linalg.norm((first - second) * [aspect, 1], axis=-1)


def box_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, 4) and (M, 4) -> (N, M)."""
    # pycocotools reads an array's memory by rows, however it is laid out.
    xywh = (np.ascontiguousarray(np.hstack([b[:, :2], sizes(b)]), float) for b in (first, second))
    return np.reshape(iou(*xywh, [False] * len(second)), (len(first), len(second)))


@lru_cache(16)
def cell_centres(rows: int, columns: int) -> np.ndarray:
    """(rows, columns, 2): the x and y of each cell of a grid laid over the picture."""
    x, y = ((np.arange(cells) + 0.5) / cells for cells in (columns, rows))
    grid = np.dstack(np.meshgrid(x, y))
    grid.flags.writeable = False
    return grid


def look_up(grid: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The cells of a (rows, columns, C) grid that hold (..., 2) points -> (..., C)."""
    size = np.array(grid.shape[1::-1])
    cells = (points * size).astype(int).clip(0, size - 1)
    return grid[cells[..., 1], cells[..., 0]]


def coverage(boxes_xyxy: np.ndarray, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """The share of each row (N, rows) and of each column (N, columns) that lies in each box."""

    def along(low: np.ndarray, high: np.ndarray, cells: int) -> np.ndarray:
        edges = np.arange(cells)
        starts, stops = low[:, None] * cells, high[:, None] * cells
        return (np.minimum(stops, edges + 1) - np.maximum(starts, edges)).clip(0).astype(np.float32)

    x0, y0, x1, y1 = boxes_xyxy.T
    return along(y0, y1, rows), along(x0, x1, columns)


def box_means(grid: np.ndarray, boxes_xyxy: np.ndarray) -> np.ndarray:
    """The mean of a (rows, columns, C) grid in each box -> (N, C). Cut cells count in part."""
    rows, columns, channels = grid.shape
    down, across = coverage(boxes_xyxy, rows, columns)
    weights = (down[:, :, None] * across[:, None, :]).reshape(-1, rows * columns)
    return weights @ grid.reshape(-1, channels) / weights.sum(1, keepdims=True).clip(1e-9)
