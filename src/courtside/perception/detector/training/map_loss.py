"""The segmenter's loss (Yu et al., Eq. 1-3), and the two terms that it needs besides.

Each function takes one picture: (4, rows, columns) probabilities `p` and (rows, columns) labels.
"""

import torch
from torch import Tensor

from courtside.cache.labels import MapClass

EITHER_TEAM, UNKNOWN = 4, 5
"""Labels besides the four classes: a player whose team is unclear, and a pixel to leave out."""

CROSS_WEIGHT, GROUP_WEIGHT = 1.0, 0.1
BALL_WEIGHT, LIGHTER_WEIGHT = 0.2, 0.3
TEAMS = [MapClass.TEAM_0, MapClass.TEAM_1]


def _mean_nll(probabilities: Tensor) -> Tensor:
    """The mean of -log p. An empty set of pixels adds 0."""
    return -probabilities.clamp(min=1e-7).log().sum() / max(probabilities.numel(), 1)


def cross_entropy(p: Tensor, labels: Tensor) -> Tensor:
    """Eq. 1. Background and foreground weigh the same, however few pixels the players have."""
    background = labels == MapClass.BACKGROUND
    foreground = ~background & (labels != UNKNOWN)
    return _mean_nll(p[0][background]) + _mean_nll(p[1:].sum(0)[foreground])


def grouping(p: Tensor, labels: Tensor) -> Tensor:
    """Eq. 2. A team's pixels should agree on a class, and the two teams should differ."""
    sets = [p[TEAMS][:, labels == team] for team in TEAMS if (labels == team).any()]
    means = [pixels.mean(1, keepdim=True) for pixels in sets]
    loss = p.new_zeros(())
    for pixels, mean in zip(sets, means, strict=True):
        loss = loss + (pixels - torch.floor(mean.detach() + 0.5)).abs().mean(1).sum()
    if len(means) == len(TEAMS):
        loss = loss + torch.cos((means[0] - means[1]).abs()).sum()
    return loss


def total_loss(p: Tensor, labels: Tensor) -> Tensor:
    """Eq. 3."""
    return CROSS_WEIGHT * cross_entropy(p, labels) + GROUP_WEIGHT * grouping(p, labels)


def ball_term(p: Tensor, labels: Tensor) -> Tensor:
    """Eq. 1-3 never tell the ball from a player. This does, within the foreground."""
    ball = p[MapClass.BALL] / p[1:].sum(0).clamp(min=1e-7)
    players = torch.isin(labels, labels.new_tensor([*TEAMS, EITHER_TEAM]))
    return BALL_WEIGHT * _mean_nll(ball[labels == MapClass.BALL]) + _mean_nll(1 - ball[players])


def lighter_term(p: Tensor, labels: Tensor) -> Tensor:
    """Team 0 wears the lighter kit.

    Eq. 2 alone has a stable minimum with both teams in one class: there its cosine is flat, and
    its first sum pushes back.
    """
    shares = p[TEAMS] / p[TEAMS].sum(0).clamp(min=1e-7)
    lighter, darker = shares[0][labels == MapClass.TEAM_0], shares[1][labels == MapClass.TEAM_1]
    return LIGHTER_WEIGHT * (_mean_nll(lighter) + _mean_nll(darker))


def map_loss(p: Tensor, labels: Tensor) -> Tensor:
    return total_loss(p, labels) + ball_term(p, labels) + lighter_term(p, labels)
