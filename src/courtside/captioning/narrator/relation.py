"""The relation branch: how players stand to each other (Yu et al., section 3.3)."""

import torch
from torch import Tensor, nn

from courtside.captioning.narrator.settings import NarratorSettings


class RelationGate(nn.Module):
    """Average player and pair regions, each pair weighted by a learned gate (Eq. 6-7)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        # w . [h_ii, h_ij] is the sum of two dot products, so the concatenation is never built.
        self.of_player = nn.Linear(channels, 1, bias=False)
        self.of_pair = nn.Linear(channels, 1, bias=False)

    def forward(self, regions: Tensor, present: Tensor) -> Tensor:
        """(batch, time, 55, C) regions and (batch, time, 10) players -> (batch, time, C)."""
        players = present.shape[-1]
        i, j = torch.triu_indices(players, players, 1, device=regions.device)
        both = regions @ torch.cat([self.of_player.weight, self.of_pair.weight]).T
        player, pair = both[..., :players, 0], both[..., players:, 1]
        # A pair is counted twice, through the gate of each of its players.
        gates = (player[..., i] + pair).sigmoid() + (player[..., j] + pair).sigmoid()
        weights = torch.cat([present, gates * (present[..., i] & present[..., j])], -1)
        total = (weights[..., None, :] @ regions).squeeze(-2)
        return total / present.sum(-1, keepdim=True).clamp(min=1) ** 2


class RelationBranch(nn.Module):
    def __init__(self, channels: int, settings: NarratorSettings) -> None:
        super().__init__()
        self.gate = RelationGate(channels)
        self.dropout = nn.Dropout(settings.dropout)
        self.lstm = nn.LSTM(channels, settings.branch_size, batch_first=True)

    def forward(self, regions: Tensor, present: Tensor) -> Tensor:
        """-> (batch, time, branch size)."""
        return self.lstm(self.dropout(self.gate(regions, present)))[0]
