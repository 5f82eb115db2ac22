"""Stretches of time, as (..., 2) tensors of starts and ends."""

import torch
from torch import Tensor


def overlap(first: Tensor, second: Tensor) -> Tensor:
    """(N, 2) and (M, 2) -> (N, M): the seconds that each two share."""
    start = torch.maximum(first[:, None, 0], second[:, 0])
    return (torch.minimum(first[:, None, 1], second[:, 1]) - start).clamp(min=0)


def temporal_iou(first: Tensor, second: Tensor) -> Tensor:
    shared = overlap(first, second)
    return shared / (first.diff() + second.diff().T - shared).clamp(min=1e-8)


def suppress(segments: Tensor, scores: Tensor, most_iou: float) -> Tensor:
    """Non-maximum suppression: the indices that are kept, the best first."""
    # torchvision has this for boxes, but importing it takes longer than captioning a clip.
    left, kept = scores.argsort(descending=True, stable=True), []
    while len(left):
        best, left = left[0], left[1:]
        kept.append(int(best))
        left = left[temporal_iou(segments[best, None], segments[left])[0] <= most_iou]
    return torch.tensor(kept, dtype=torch.long)


def mean_inside(states: Tensor, time: Tensor, lengths: Tensor, segments: Tensor) -> Tensor:
    """The mean of the (batch, time, size) states in each of (batch, events, 2) segments.

    A segment that falls between two samples takes the nearer one.
    """
    real = (torch.arange(time.shape[1], device=time.device) < lengths[:, None])[:, None]
    away = (time[:, None] - segments.mean(-1, keepdim=True)).abs().masked_fill(~real, torch.inf)
    reach = (segments.diff() / 2).maximum(away.amin(-1, keepdim=True))
    inside = (away <= reach + 1e-4).to(states.dtype)
    return inside @ states / inside.sum(-1, keepdim=True)
