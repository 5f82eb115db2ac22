"""Targets and losses of the court head: focal loss on centres and GIoU on boxes."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid
from torchvision.ops import generalized_box_iou_loss

from courtside.cache.labels import Kind
from courtside.perception.detector.grid import BOX_SET, KINDS, STRIDE, TYPICAL_SIZE

BOX_WEIGHT = 3.0
KIND_WEIGHT = (1.0, 1.0, 0.5, 1.0)
"""The ball has networks of its own, and is learned here only for the map."""


class Targets(NamedTuple):
    heat: Tensor
    """(4, rows, columns): a bump on each object, exactly 1 in its centre cell."""
    boxes_xyxy: Tensor
    """(3, rows, columns, 4): the box that each cell should give, in pixels."""
    weight: Tensor
    """(3, rows, columns): each cell's share of its object's box loss."""


def make_targets(boxes_xyxy: np.ndarray, kinds: np.ndarray, rows: int, columns: int) -> Targets:
    heat = np.zeros((len(KINDS), rows, columns), np.float32)
    boxes = np.zeros((len(TYPICAL_SIZE), rows, columns, 4), np.float32)
    weight = np.zeros(boxes.shape[:3], np.float32)
    nearness = np.zeros_like(weight)
    y, x = np.ogrid[:rows, :columns]
    for box, kind in zip(boxes_xyxy, kinds, strict=True):
        column, row = np.minimum((box[:2] + box[2:]) / 2 // STRIDE, [columns - 1, rows - 1])
        sigma_x, sigma_y = np.maximum((box[2:] - box[:2]) / STRIDE * 0.1, 0.6)
        bump = np.exp(-(((x - column) / sigma_x) ** 2 + ((y - row) / sigma_y) ** 2) / 2)
        channel, box_set = KINDS.index(kind), BOX_SET[Kind(kind)]
        heat[channel] = np.maximum(heat[channel], bump)
        nearest = (bump > 0.2) & (bump > nearness[box_set])
        nearness[box_set][nearest] = bump[nearest]
        boxes[box_set][nearest] = box
        weight[box_set][nearest] = bump[nearest] / bump[bump > 0.2].sum()
    return Targets(*map(torch.from_numpy, (heat, boxes, weight)))


def focal_loss(logits: Tensor, heat: Tensor) -> Tensor:
    """For each cell. One near a centre is hardly blamed for taking itself for it."""
    p = logits.sigmoid()
    return -torch.where(
        heat == 1,
        (1 - p) ** 2 * logsigmoid(logits),
        (1 - heat) ** 4 * p**2 * logsigmoid(-logits),
    )


def head_loss(logits: Tensor, offsets: Tensor, targets: Targets) -> Tensor:
    """The head's batched outputs against batched targets -> the loss per object."""
    logits, centres = logits.float(), targets.heat == 1
    focal = focal_loss(logits, targets.heat).sum((0, 2, 3)) @ logits.new_tensor(KIND_WEIGHT)

    item, box_set, row, column = cells = targets.weight.nonzero(as_tuple=True)
    raw = offsets.unflatten(1, (-1, 4))[item, box_set, :, row, column].float()
    centre = (torch.stack([column, row], 1) + 0.5 + raw[:, :2]) * STRIDE
    size = raw.new_tensor(TYPICAL_SIZE)[box_set] * raw[:, 2:].clamp(-4, 4).exp()
    boxes = torch.cat([centre - size / 2, centre + size / 2], 1)
    giou = generalized_box_iou_loss(boxes, targets.boxes_xyxy[cells]) @ targets.weight[cells]
    return (focal + BOX_WEIGHT * giou) / centres.sum().clamp(min=1)
