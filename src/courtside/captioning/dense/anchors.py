"""Default segments, how offsets move them, and which true events they stand for."""

from collections.abc import Sequence

import torch
from torch import Tensor

from courtside.captioning.segments import temporal_iou

ALPHA = 0.1
"""Both alphas of Eq. 3."""
POSITIVE_IOU = 0.7
MAX_LOG_SCALE = 4.0


def layer_anchors(cells: int, ratios: Sequence[float], shifts: int) -> Tensor:
    """(cells x shifts x ratios, 2) centres and widths. One shift is the middle of the cell."""
    centres = (torch.arange(cells * shifts) + 0.5) / (cells * shifts)
    return torch.cartesian_prod(centres, torch.tensor(ratios, dtype=centres.dtype) / cells)


def decode(anchors: Tensor, offsets: Tensor) -> Tensor:
    """Eq. 3: (..., 2) anchors and offsets -> centres and widths."""
    (centre, width), (shift, scale) = anchors.unbind(-1), offsets.unbind(-1)
    factor = (ALPHA * scale).clamp(-MAX_LOG_SCALE, MAX_LOG_SCALE).exp()
    return torch.stack([centre + ALPHA * width * shift, width * factor], -1)


def starts_and_ends(spans: Tensor) -> Tensor:
    centre, width = spans.unbind(-1)
    return torch.stack([centre - width / 2, centre + width / 2], -1)


def centres_and_widths(segments: Tensor) -> Tensor:
    return torch.cat([segments.mean(-1, keepdim=True), segments.diff()], -1)


def match(anchors: Tensor, segments: Tensor, video: Tensor) -> Tensor:
    """(events, anchors): the positive anchors of each true event, given which `video` it is in.

    An anchor goes to the event that it overlaps most, if by more than 0.7. Every event also gets
    its best anchor, however poor.
    """
    iou = temporal_iou(segments, starts_and_ends(anchors).clamp(0, 1))
    rows = video[:, None].expand_as(iou)
    chosen = torch.zeros_like(iou).scatter_(1, iou.argmax(1, keepdim=True), 1)

    def most_in_video(values: Tensor) -> Tensor:
        videos = int(video.max()) + 1 if len(video) else 0
        return iou.new_zeros(videos, len(anchors)).scatter_reduce_(0, rows, values, "amax")[video]

    nearest = (iou > POSITIVE_IOU) & (iou == most_in_video(iou))
    return (chosen > 0) | (nearest & (most_in_video(chosen) == 0))
