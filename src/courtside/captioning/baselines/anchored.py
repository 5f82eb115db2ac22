"""Proposers that judge fixed segments and move their two ends."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from courtside.captioning.baselines.interfaces import Proposer
from courtside.captioning.clips.events import Events
from courtside.captioning.dense.losses import mean
from courtside.captioning.segments import temporal_iou


class AnchoredProposer(Proposer):
    """Calling it maps (batch, length, channels) to (batch, anchors, 3): a logit and two shifts."""

    anchors: Tensor
    """(anchors, 2), in shares of the video."""
    units: Tensor
    """(anchors, 1): what the shifts of each are counted in."""
    positive_iou: float
    negative_iou: float
    shift_weight: float

    def place(self, anchors: Tensor, units: Tensor) -> None:
        self.register_buffer("anchors", anchors.clamp(0, 1), persistent=False)
        self.register_buffer("units", units, persistent=False)

    def propose(self, clips: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self(clips).float()
        segments = (self.anchors + outputs[..., 1:] * self.units).clamp(0, 1)
        return segments.cummax(-1).values, outputs[..., 0].sigmoid()

    def loss(self, events: Events) -> Tensor:
        """Positives and negatives weigh the same. Every event has its best anchor too."""
        outputs, iou = self(events.clips).float(), temporal_iou(events.segments, self.anchors)
        logits, rows = outputs[..., 0], events.video[:, None].expand_as(iou)
        iou = iou.scatter(1, iou.argmax(1, keepdim=True), 1)
        best = torch.zeros_like(logits).scatter_reduce_(0, rows, iou, "amax")
        event, anchor = ((iou > self.positive_iou) & (iou == best[events.video])).nonzero().T
        positives = outputs[events.video[event], anchor]
        shifts = (events.segments[event] - self.anchors[anchor]) / self.units[anchor]
        classes = mean(softplus(-positives[:, 0])) + mean(
            softplus(logits[best <= self.negative_iou])
        )
        return classes / 2 + self.shift_weight * mean((positives[:, 1:] - shifts).abs().sum(-1))
