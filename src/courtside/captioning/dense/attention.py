"""Descriptiveness-driven temporal attention (Li et al., Eq. 7), by running sums."""

import torch
from torch import Tensor
from torch.nn.functional import pad

MIN_WEIGHT = 1e-4
"""A smaller weight would be lost in the rounding of a running sum."""


def clip_descriptiveness(segments: Tensor, descriptiveness: Tensor, length: int) -> Tensor:
    """(batch, proposals, 2) and (batch, proposals) -> (batch, length).

    Each clip gets the mean of the proposals that contain it.
    """
    first, after = clips_inside(segments, length)

    def covering(values: Tensor) -> Tensor:
        steps = values.new_zeros(len(values), length + 1).scatter_add(1, first, values)
        return steps.scatter_add(1, after, -values).cumsum(1)[:, :-1]

    count = covering(torch.ones_like(descriptiveness))
    return covering(descriptiveness) / count.clamp(min=1)


def attend(clips: Tensor, weights: Tensor, video: Tensor, segments: Tensor) -> Tensor:
    """(batch, length, channels) clips, (batch, length) weights, and each (events, 2) segment's
    video -> (events, channels): the weighted mean of the clips inside it."""
    weights = weights.clamp(min=MIN_WEIGHT)[..., None]
    sums = pad(torch.cat([weights * clips, weights], -1), (0, 0, 1, 0)).cumsum(1)
    first, after = clips_inside(segments, clips.shape[1])
    inside = sums[video, after] - sums[video, first]
    return inside[:, :-1] / inside[:, -1:]


def clips_inside(segments: Tensor, length: int) -> tuple[Tensor, Tensor]:
    """The first clip whose middle is in each segment, and the one after the last.

    A segment that holds no clip's middle takes the clip that its own middle is in.
    """
    first, after = (segments * length - 0.5).ceil().long().clamp(0, length).unbind(-1)
    nearest = (segments.mean(-1) * length).long().clamp(0, length - 1)
    holds = first < after
    return first.where(holds, nearest), after.where(holds, nearest + 1)
