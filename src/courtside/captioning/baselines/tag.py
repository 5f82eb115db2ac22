"""Temporal actionness grouping (Zhao et al., ICCV 2017): flood a curve, and join its basins."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from courtside.captioning.baselines.interfaces import Proposer
from courtside.captioning.baselines.settings import BaselineSettings
from courtside.captioning.clips.events import Events
from courtside.captioning.segments import suppress

LEVELS = np.linspace(0.05, 0.95, 19)
"""Both the water levels and the least shares of a group that its basins must fill."""
MAX_OVERLAP = 0.95


class Tag(Proposer):
    def __init__(self, channels: int, settings: BaselineSettings) -> None:
        super().__init__(channels, settings)
        self.actionness = nn.Sequential(
            nn.Dropout(settings.dropout),
            nn.Linear(channels, settings.proposal_size),
            nn.ReLU(),
            nn.Linear(settings.proposal_size, 1),
            nn.Flatten(),
        )

    def loss(self, events: Events) -> Tensor:
        logits = self.actionness(events.clips).float()
        middles = (torch.arange(logits.shape[1], device=logits.device) + 0.5) / logits.shape[1]
        inside = (events.segments[:, :1] <= middles) & (middles < events.segments[:, 1:])
        covered = torch.zeros_like(logits).index_add_(0, events.video, inside.float())
        return binary_cross_entropy_with_logits(logits, covered.clamp(max=1))

    def propose(self, clips: Tensor) -> tuple[Tensor, Tensor]:
        groups = []
        for curve in self.actionness(clips).float().sigmoid().cpu().numpy():
            spans, sums = group(curve), np.append(0, curve.cumsum())
            segments = torch.from_numpy(spans / len(curve)).float()
            scores = torch.from_numpy(np.diff(sums[spans]) / np.diff(spans))[:, 0].float()
            kept = suppress(segments, scores, MAX_OVERLAP)
            groups.append((segments[kept], scores[kept]))
        segments, scores = (pad_sequence(list(part), True) for part in zip(*groups, strict=True))
        return segments, scores


def group(actionness: np.ndarray) -> np.ndarray:
    """(steps,) -> (groups, 2): the first step of each, and the one after its last.

    A basin takes in those that follow it for as long as they fill enough of the whole.
    """
    groups = [np.zeros((0, 2), int)]
    for level in LEVELS:
        edges = np.flatnonzero(np.diff(actionness >= level, prepend=False, append=False))
        starts, ends = edges.reshape(-1, 2).T
        for seed, start in enumerate(starts):
            filled = np.minimum.accumulate((ends - starts)[seed:].cumsum() / (ends[seed:] - start))
            last = seed + np.unique((filled >= LEVELS[:, None]).sum(1)) - 1
            groups.append(np.column_stack([np.full(len(last), start), ends[last]]))
    return np.unique(np.concatenate(groups), axis=0)
