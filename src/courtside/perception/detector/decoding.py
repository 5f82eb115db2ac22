"""From the court head's grid to boxes in pixels."""

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.perception.detector.boxes import corners, joined, nms
from courtside.perception.detector.grid import BOX_SET, STRIDE, TYPICAL_SIZE
from courtside.perception.geometry import box_iou
from courtside.perception.interfaces import Boxes

MIN_RIM_CONFIDENCE = 0.2
PERSON_NMS_IOU, RIM_NMS_IOU = 0.5, 0.1
MIN_VOTER_CONFIDENCE, MIN_VOTER_IOU = 0.15, 0.7
"""The cells that give nearly a person's box have a say in it."""


def read_grid(heat: np.ndarray, offsets: np.ndarray, threshold: float) -> Boxes:
    """Of (4, rows, columns) probabilities and (12, rows, columns) offsets."""
    rims = _rims(heat[-1], offsets, min(threshold, MIN_RIM_CONFIDENCE))
    return joined(_people(heat[:2], offsets, threshold), rims)


def _people(heat: np.ndarray, offsets: np.ndarray, threshold: float) -> Boxes:
    """Any cell may speak for a person, and not only a peak: two who overlap share one."""
    # Someone who might be either a player or a referee is surely a person.
    person = 1 - (1 - heat).prod(0)
    cells = np.argwhere(person >= min(threshold, MIN_VOTER_CONFIDENCE))
    scores, boxes = person[*cells.T], _boxes(cells, offsets, Kind.PLAYER)
    kept = nms(boxes, scores, PERSON_NMS_IOU)
    kept = kept[scores[kept] >= threshold]
    votes = (box_iou(boxes[kept], boxes) > MIN_VOTER_IOU) * scores**2
    player, referee = heat[:, *cells.T] @ votes.T
    roles = np.where(player >= referee, Kind.PLAYER, Kind.REFEREE)
    return Boxes(votes @ boxes / votes.sum(1, keepdims=True), roles, scores[kept])


def _rims(heat: np.ndarray, offsets: np.ndarray, threshold: float) -> Boxes:
    """As each peak and its neighbours say."""
    peaks = (heat >= threshold) & (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8)))
    around = np.argwhere(peaks)[:, None] + np.argwhere(np.ones((3, 3))) - 1
    around = around.clip(0, np.array(heat.shape) - 1)
    votes = heat[around[..., :1], around[..., 1:]].astype(float) ** 2
    boxes = (votes * _boxes(around, offsets, Kind.RIM)).sum(1) / votes.sum(1)
    rims = Boxes(boxes, np.full(len(boxes), Kind.RIM), heat[peaks])
    return rims.only(nms(boxes, rims.scores, RIM_NMS_IOU))


def _boxes(cells: np.ndarray, offsets: np.ndarray, kind: Kind) -> np.ndarray:
    """(..., 2) rows and columns -> the (..., 4) boxes that those cells give."""
    box_set = BOX_SET[kind]
    raw = np.moveaxis(offsets[4 * box_set : 4 * box_set + 4], 0, -1)[cells[..., 0], cells[..., 1]]
    centres = (cells[..., ::-1] + 0.5 + raw[..., :2]) * STRIDE
    return corners(centres, TYPICAL_SIZE[box_set] * np.exp(raw[..., 2:].clip(-4, 4)))
