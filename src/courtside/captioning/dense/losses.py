"""The three terms of Eq. 4. `positive` is (events, anchors), and `video` gives each event's row."""

import torch
from torch import Tensor
from torch.nn.functional import mse_loss, smooth_l1_loss

from courtside.captioning.dense.anchors import centres_and_widths
from courtside.captioning.dense.pyramid import BACKGROUND, EVENT, Proposals


def event_loss(proposals: Proposals, video: Tensor, positive: Tensor) -> Tensor:
    """Softmax loss. Negatives are a hundred times as many, so each class gets half the weight."""
    surprise = -proposals.logits.log_softmax(-1)
    event, anchor = positive.nonzero().T
    is_event = torch.zeros_like(surprise[..., EVENT], dtype=torch.bool)
    is_event[video[event], anchor] = True
    return (mean(surprise[..., EVENT][is_event]) + mean(surprise[..., BACKGROUND][~is_event])) / 2


def coordinate_loss(
    proposals: Proposals, video: Tensor, positive: Tensor, segments: Tensor, *, relative: bool
) -> Tensor:
    """Eq. 5, on decoded centres and widths. `relative` counts in tenths of the event's width."""
    event, anchor = positive.nonzero().T
    spans, true = proposals.spans[video[event], anchor], centres_and_widths(segments[event])
    # An event far shorter than any anchor would otherwise outweigh all the others.
    unit = true[:, 1:].maximum(spans[:, 1:].detach()) / 10 if relative else 1
    return mean(smooth_l1_loss(spans / unit, true / unit, reduction="none").sum(-1))


def descriptiveness_loss(
    proposals: Proposals, video: Tensor, positive: Tensor, rewards: Tensor
) -> Tensor:
    """Eq. 6, from the (events, anchors) rewards of the positives. Negatives have none."""
    target = torch.zeros_like(proposals.descriptiveness)
    rows = video[:, None].expand_as(rewards)
    return mse_loss(
        proposals.descriptiveness, target.scatter_reduce_(0, rows, rewards * positive, "amax")
    )


def mean(values: Tensor) -> Tensor:
    """0 for no values, as in a batch of videos where nothing happens."""
    return values.sum() / max(len(values), 1)
