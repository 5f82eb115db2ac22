"""Suppressing, joining and matching boxes. torchvision would bring torch into every extraction."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from courtside.perception.geometry import box_iou, sizes
from courtside.perception.interfaces import Boxes


def corners(centres: np.ndarray, sides: np.ndarray) -> np.ndarray:
    return np.concatenate([centres - sides / 2, centres + sides / 2], -1)


def nms(boxes_xyxy: np.ndarray, scores: np.ndarray, iou: float) -> np.ndarray:
    """The indices of the boxes that no surer one overlaps, the surest first."""
    xywh = np.hstack([boxes_xyxy[:, :2], sizes(boxes_xyxy)])
    return np.array(cv2.dnn.NMSBoxes(xywh.tolist(), scores.tolist(), 0, iou), int)


def joined(*parts: Boxes) -> Boxes:
    """With the first part's map."""
    columns = zip(*((part.boxes_xyxy, part.kinds, part.scores) for part in parts), strict=True)
    boxes_xyxy, kinds, scores = map(np.concatenate, columns)
    return Boxes(boxes_xyxy, kinds, scores, parts[0].class_map)


def in_fractions(boxes: Boxes, width: int = 1, height: int = 1) -> Boxes:
    """Without what lies outside the picture."""
    xyxy = (boxes.boxes_xyxy / ([width, height] * 2)).clip(0, 1)
    return replace(boxes, boxes_xyxy=xyxy).only(sizes(xyxy).min(1) > 0)


def match(first: np.ndarray, second: np.ndarray, min_iou: float) -> np.ndarray:
    """(2, pairs): indices into two sets of xyxy boxes. As many are paired as can be."""
    iou = box_iou(first, second)
    pairs = np.array(linear_sum_assignment((iou >= min_iou) * (len(first) + iou), maximize=True))
    return pairs[:, iou[*pairs] >= min_iou]
