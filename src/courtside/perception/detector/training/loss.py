"""Targets and losses of the court head.

The ball and the rim are learned at their centres, as in CenterNet. A person is learned by the cells
that already see them best (task-aligned assignment, Feng et al. 2021): one who stands behind
another has no centre of their own.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, one_hot
from torchvision.ops import box_iou, generalized_box_iou_loss

from courtside.cache.labels import Kind
from courtside.perception.detector.grid import KINDS, STRIDE, TYPICAL_SIZE

ROLES, OBJECTS = KINDS[:2], KINDS[2:]
BOX_WEIGHT, OBJECT_WEIGHTS = 3.0, (0.5, 1.0)
"""The ball has networks of its own, and is learned here only for the map."""
MAX_PEOPLE, CELLS_PER_PERSON = 48, 7
SCORE_POWER, IOU_POWER = 0.5, 6
PERSON_WEIGHT, BACKGROUND_WEIGHT = 1.2, 0.6
"""Their ratio puts the best threshold near 0.4."""
MIN_REACH_PIXELS = 5
"""Even the thinnest person covers a cell."""


class Targets(NamedTuple):
    people_xyxy: Tensor
    """(MAX_PEOPLE, 4) in pixels, padded with empty boxes."""
    roles: Tensor
    """(MAX_PEOPLE,): an index into ROLES."""
    heat: Tensor
    """(objects, rows, columns): a bump on each ball and rim, exactly 1 in its centre cell."""
    boxes_xyxy: Tensor
    """(objects, rows, columns, 4): the box that each cell should give, in pixels."""
    weight: Tensor
    """(objects, rows, columns): each cell's share of its object's box loss."""


def make_targets(boxes_xyxy: np.ndarray, kinds: np.ndarray, rows: int, columns: int) -> Targets:
    people, roles = np.zeros((MAX_PEOPLE, 4), np.float32), np.zeros(MAX_PEOPLE, np.int64)
    chosen = np.flatnonzero(np.isin(kinds, ROLES))[:MAX_PEOPLE]
    people[: len(chosen)], roles[: len(chosen)] = boxes_xyxy[chosen], kinds[chosen] == Kind.REFEREE

    heat, weight = np.zeros((2, len(OBJECTS), rows, columns), np.float32)
    boxes = np.zeros((*heat.shape, 4), np.float32)
    y, x = np.ogrid[:rows, :columns]
    for channel, kind in enumerate(OBJECTS):
        for box in boxes_xyxy[kinds == kind]:
            column, row = np.minimum((box[:2] + box[2:]) / 2 // STRIDE, [columns - 1, rows - 1])
            sigma_x, sigma_y = np.maximum((box[2:] - box[:2]) / STRIDE * 0.1, 0.6)
            bump = np.exp(-(((x - column) / sigma_x) ** 2 + ((y - row) / sigma_y) ** 2) / 2)
            nearest = (bump > 0.2) & (bump > heat[channel])
            heat[channel] = np.maximum(heat[channel], bump)
            boxes[channel][nearest] = box
            weight[channel][nearest] = bump[nearest] / bump[bump > 0.2].sum()
    return Targets(*map(torch.from_numpy, (people, roles, heat, boxes, weight)))


def focal_loss(logits: Tensor, heat: Tensor) -> Tensor:
    """For each cell. One near a centre is hardly blamed for taking itself for it."""
    p = logits.sigmoid()
    return -torch.where(
        heat == 1,
        (1 - p) ** 2 * logsigmoid(logits),
        (1 - heat) ** 4 * p**2 * logsigmoid(-logits),
    )


def head_loss(logits: Tensor, offsets: Tensor, targets: Targets) -> Tensor:
    """The head's batched outputs against batched targets -> the loss per labelled box."""
    role_logits, object_logits = logits.float().split([len(ROLES), len(OBJECTS)], 1)
    axes = (torch.arange(count, device=logits.device) for count in logits.shape[:1:-1])
    places = (torch.stack(torch.meshgrid(*axes, indexing="xy"), -1) + 0.5) * STRIDE
    # (batch, box sets, rows, columns, 4)
    raw = offsets.float().unflatten(1, (-1, 4)).movedim(2, -1)
    centres = places + raw[..., :2] * STRIDE
    sides = raw.new_tensor(TYPICAL_SIZE)[:, None, None] * raw[..., 2:].clamp(-4, 4).exp()
    boxes = torch.cat([centres - sides / 2, centres + sides / 2], -1)

    focal = focal_loss(object_logits, targets.heat).sum((0, 2, 3)) @ raw.new_tensor(OBJECT_WEIGHTS)
    cells = targets.weight.nonzero(as_tuple=True)
    giou = generalized_box_iou_loss(boxes[:, 1:][cells], targets.boxes_xyxy[cells])
    count = (targets.heat == 1).sum() + targets.people_xyxy.any(-1).sum()
    objects = (focal + BOX_WEIGHT * giou @ targets.weight[cells]) / count.clamp(min=1)
    flat = role_logits.flatten(2), boxes[:, 0].flatten(1, 2), places.flatten(0, 1)
    return objects + _people_loss(*flat, targets)


def _people_loss(logits: Tensor, boxes: Tensor, places: Tensor, targets: Targets) -> Tensor:
    """Of (batch, roles, cells) logits and (batch, cells, 4) boxes."""
    scores = logits.sigmoid().take_along_dim(targets.roles[..., None], 1)
    quality = assign_cells(scores, boxes, places, targets.people_xyxy)
    wanted = one_hot(targets.roles, len(ROLES)).float().mT @ quality
    entropy = PERSON_WEIGHT * wanted * logsigmoid(logits)
    entropy += BACKGROUND_WEIGHT * (1 - wanted) * logsigmoid(-logits)
    item, person, cell = pairs = quality.nonzero(as_tuple=True)
    giou = generalized_box_iou_loss(boxes[item, cell], targets.people_xyxy[item, person])
    return (BOX_WEIGHT * giou @ quality[pairs] - entropy.sum()) / quality.sum().clamp(min=1)


@torch.no_grad()
def assign_cells(scores: Tensor, boxes: Tensor, places: Tensor, people: Tensor) -> Tensor:
    """(batch, people, cells): the score to learn, where a cell is a person's, and else 0.

    `scores`, of that shape, are for each person's role. A person's best cell gets the best IoU.
    """
    iou = torch.stack(list(map(box_iou, people, boxes)))
    low, high = people[:, :, None].chunk(2, -1)
    inside = (places - (low + high) / 2).abs() < ((high - low) / 2).clamp(min=MIN_REACH_PIXELS)
    alignment = scores**SCORE_POWER * iou**IOU_POWER * inside.all(-1)
    is_best = (alignment > 0) & (alignment >= alignment.topk(CELLS_PER_PERSON).values[..., -1:])
    # A cell that two people want goes to the one whose box it gives better.
    is_best &= one_hot((iou * is_best).argmax(1), people.shape[1]).mT.bool()
    alignment, iou = alignment * is_best, iou * is_best
    return alignment / alignment.amax(-1, True).clamp(min=1e-30) * iou.amax(-1, True)
