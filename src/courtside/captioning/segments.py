"""Stretches of time, as (..., 2) tensors of starts and ends."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from courtside.basketball.events import Event
from courtside.corpus.annotations import Annotation


def segments_of(events: Sequence[Event]) -> Tensor:
    return torch.tensor(
        [[event.start, event.end] for event in events], dtype=torch.float32
    ).reshape(-1, 2)


def is_annotated(annotation: Annotation, times: ArrayLike) -> np.ndarray:
    """Which of these seconds lie in an annotated stretch."""
    return np.searchsorted(np.ravel(annotation.stretches()), np.asarray(times), "right") % 2 == 1


def overlap(first: Tensor, second: Tensor) -> Tensor:
    """(..., N, 2) and (..., M, 2) -> (..., N, M): the time that each two share."""
    start = torch.maximum(first[..., None, 0], second[..., None, :, 0])
    return (torch.minimum(first[..., None, 1], second[..., None, :, 1]) - start).clamp(min=0)


def temporal_iou(first: Tensor, second: Tensor) -> Tensor:
    shared = overlap(first, second)
    return shared / (first.diff() + second.diff().mT - shared).clamp(min=1e-8)


def suppress(segments: Tensor, scores: Tensor, max_iou: float, limit: int | None = None) -> Tensor:
    """Non-maximum suppression: the indices that are kept, the best first, up to `limit`."""
    # torchvision has this for boxes, but importing it takes longer than captioning a clip. NumPy
    # takes these small steps faster than torch.
    order = scores.argsort(descending=True, stable=True).cpu().numpy()
    starts, ends = segments.cpu().numpy()[order].T
    left = np.ones(len(order), bool)
    kept: list[int] = []
    while left.any() and len(kept) != limit:
        kept.append(best := int(left.argmax()))
        shared = np.minimum(ends, ends[best]) - np.maximum(starts, starts[best])
        whole = np.maximum(ends, ends[best]) - np.minimum(starts, starts[best])
        left &= shared <= max_iou * whole
        left[best] = False
    return torch.from_numpy(order[kept])


def mean_inside(states: Tensor, time: Tensor, lengths: Tensor, segments: Tensor) -> Tensor:
    """The mean of the (batch, time, size) states in each of (batch, events, 2) segments.

    A segment that falls between two samples takes the nearer one.
    """
    real = (torch.arange(time.shape[1], device=time.device) < lengths[:, None])[:, None]
    away = (time[:, None] - segments.mean(-1, keepdim=True)).abs().masked_fill(~real, torch.inf)
    reach = (segments.diff() / 2).maximum(away.amin(-1, keepdim=True))
    inside = (away <= reach + 1e-4).to(states.dtype)
    return inside @ states / inside.sum(-1, keepdim=True)
