"""Boxes and points in fractions of the picture."""

from functools import lru_cache

import numpy as np

from courtside.cache.labels import Kind
from courtside.cache.records import Detections

USUAL_BODY = 0.2
"""A player's height in a broadcast, in picture heights."""


def centres(boxes_xyxy: np.ndarray) -> np.ndarray:
    return (boxes_xyxy[..., :2] + boxes_xyxy[..., 2:]) / 2


def sizes(boxes_xyxy: np.ndarray) -> np.ndarray:
    return boxes_xyxy[..., 2:] - boxes_xyxy[..., :2]


def body_heights(detections: Detections) -> np.ndarray:
    """A typical player's height in each sample, or the usual one where there is no player."""
    heights = np.ma.array(sizes(detections.boxes)[..., 1], mask=detections.kind != Kind.PLAYER)
    return np.ma.filled(np.ma.median(heights, -1), USUAL_BODY)


def distance(first: np.ndarray, second: np.ndarray, aspect: float) -> np.ndarray:
    """Between (..., 2) points, in picture heights."""
    return np.linalg.norm((first - second) * [aspect, 1], axis=-1)


def box_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, 4) and (M, 4) -> (N, M)."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    shared = (high - low).clip(0).prod(-1)
    return shared / (sizes(first).prod(-1)[:, None] + sizes(second).prod(-1) - shared + 1e-12)


@lru_cache(16)
def cell_centres(rows: int, columns: int) -> np.ndarray:
    """(rows, columns, 2): the x and y of each cell of a grid laid over the picture."""
    grid = np.dstack(
        np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)
    )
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
        inside = np.minimum(high[:, None] * cells, edges + 1) - np.maximum(
            low[:, None] * cells, edges
        )
        return inside.clip(0).astype(np.float32)

    x0, y0, x1, y1 = boxes_xyxy.T
    return along(y0, y1, rows), along(x0, x1, columns)


def box_means(grid: np.ndarray, boxes_xyxy: np.ndarray) -> np.ndarray:
    """The mean of a (rows, columns, C) grid in each box -> (N, C). Cut cells count in part."""
    rows, columns, channels = grid.shape
    down, across = coverage(boxes_xyxy, rows, columns)
    weights = (down[:, :, None] * across[:, None, :]).reshape(-1, rows * columns)
    return weights @ grid.reshape(-1, channels) / weights.sum(1, keepdims=True).clip(1e-9)
