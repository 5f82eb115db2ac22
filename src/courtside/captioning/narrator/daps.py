"""Deep Action Proposals (Escorcia et al. 2016): an LSTM over a window of clips moves K anchors."""

import numpy as np
import torch
from scipy.cluster.vq import kmeans
from scipy.optimize import linear_sum_assignment
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from courtside.captioning.segments import overlap

WINDOW_STRIDES = 8
"""Windows start this many times in each window's length."""

MIN_INSIDE_SHARE = 0.8
"""An event is a window's to find when this share of it, or of the window, is inside."""

LOCATION_WEIGHT = 50.0
"""Alpha in the matching loss. Locations are in windows, so their squared errors are small."""


class Windows:
    """Where windows of `steps` clips lie over a video whose clips are `step` seconds apart."""

    def __init__(self, steps: int, step: float) -> None:
        self.steps, self.step = steps, step
        self.stride = max(steps // WINDOW_STRIDES, 1)
        # Windows hang over both ends, so that events there are seen as often as others.
        self.margin = steps // 2

    def count(self, clips: int) -> int:
        return (clips + 2 * self.margin - self.steps) // self.stride + 1

    def segments(self, clips: int) -> Tensor:
        """(windows, 2), in seconds."""
        starts = torch.arange(self.count(clips)) * self.stride - self.margin
        return torch.stack([starts, starts + self.steps], 1) * self.step

    def cut(self, features: Tensor) -> Tensor:
        """(clips, channels) -> (windows, steps, channels)."""
        padded = pad(features, (0, 0, self.margin, self.margin))
        return padded.unfold(0, self.steps, self.stride).transpose(1, 2)

    def targets(self, clips: int, events: Tensor) -> list[Tensor]:
        """For each window, its (events, 2) as shares of the window."""
        windows, length = self.segments(clips), self.steps * self.step
        inside = overlap(windows, events) >= MIN_INSIDE_SHARE * events.diff().T.clamp(max=length)
        shares = ((events - windows[:, None, :1]) / length).clamp(0, 1)
        return [window[chosen] for window, chosen in zip(shares, inside, strict=True)]


def cluster_anchors(targets: Tensor, count: int, seed: int) -> Tensor:
    """K-means over the training windows' (N, 2) events -> at most `count` anchors, in order."""
    points = targets.double().numpy()
    count = min(count, len(np.unique(points.round(3), axis=0)))
    return torch.tensor(sorted(kmeans(points, count, seed=seed)[0].tolist()))


class Daps(nn.Module):
    anchors: Tensor

    def __init__(
        self, channels: int, size: int, windows: Windows, anchors: Tensor, *, every_step: bool
    ) -> None:
        """DAPs reads the LSTM's last state. Reading `every_step` learns from far fewer videos."""
        super().__init__()
        self.steps_read = windows.steps if every_step else 1
        self.windows = windows
        self.register_buffer("anchors", anchors, persistent=False)
        self.lstm = nn.LSTM(channels, size, batch_first=True)
        self.location = nn.Linear(self.steps_read * size, 2 * len(anchors))
        self.confidence = nn.Linear(self.steps_read * size, len(anchors))

    def forward(self, features: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
        """(batch, clips, channels) -> all videos' (windows, K, 2) shares, and their logits."""
        cuts = [
            self.windows.cut(video[:length])
            for video, length in zip(features, lengths, strict=True)
        ]
        states = self.lstm(torch.cat(cuts))[0][:, -self.steps_read :].flatten(1)
        shifts = self.location(states).float().unflatten(1, (-1, 2))
        return self.anchors + 0.1 * shifts, self.confidence(states).float()

    def loss(self, features: Tensor, lengths: list[int], events: list[Tensor]) -> Tensor:
        targets = [
            target
            for length, video in zip(lengths, events, strict=True)
            for target in self.windows.targets(length, video.cpu())
        ]
        shares, logits = self(features, lengths)
        return matching_loss(shares, logits, self.anchors.cpu(), targets)

    def propose(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """One video's (clips, channels) -> (proposals, 2) seconds and (proposals,) confidences."""
        shares, logits = self(features[None], [len(features)])
        windows = self.windows.segments(len(features)).to(shares.device)[:, None]
        return (windows[..., :1] + shares * windows.diff()).flatten(
            0, 1
        ), logits.sigmoid().flatten()


def matching_loss(shares: Tensor, logits: Tensor, anchors: Tensor, targets: list[Tensor]) -> Tensor:
    """Each event takes one anchor, by least total distance, and draws that anchor's output to it.

    Taken anchors should be confident and all others not. The loss is a mean over windows.
    """
    wanted, taken = torch.zeros(shares.shape), torch.zeros(logits.shape)
    for window, events in enumerate(targets):
        event, anchor = linear_sum_assignment((events[:, None] - anchors).square().sum(-1).numpy())
        wanted[window, anchor], taken[window, anchor] = events[event], 1
    wanted, taken = wanted.to(shares.device), taken.to(shares.device)
    location = ((shares - wanted).square().sum(-1) * taken).sum() / 2
    confidence = binary_cross_entropy_with_logits(logits, taken, reduction="sum")
    return (LOCATION_WEIGHT * location + confidence) / len(targets)
