"""From positions to a state for each sample: the paper's two branches, fused over a few seconds."""

import torch
from torch import Tensor, nn

from courtside.cache.labels import DESCRIPTOR_VALUES, JOINTS
from courtside.captioning.narrator.action import relative_joints
from courtside.captioning.narrator.relation import RelationGate
from courtside.narration.batch import Example
from courtside.narration.cues import NEIGHBOURS, PLAY_VALUES, PLAYER_VALUES, width
from courtside.narration.settings import GeometrySettings

PLAYER_SIZE, SKELETON_SIZE = 24, 32
DILATIONS = (1, 2, 4, 8, 16, 1, 2, 4)
REACH_SAMPLES = sum(DILATIONS)
"""A state depends on this many samples to either side, and on no others."""


class Encoder(nn.Module):
    def __init__(self, settings: GeometrySettings) -> None:
        super().__init__()
        size, values = settings.size, len(JOINTS) * len(DESCRIPTOR_VALUES)
        self.action = nn.Sequential(nn.Linear(values, SKELETON_SIZE), nn.ReLU())
        self.player = nn.Sequential(
            nn.Linear(width(PLAYER_VALUES, settings.cues) - 1, PLAYER_SIZE), nn.ReLU()
        )
        self.pair = nn.Linear(4, PLAYER_SIZE)
        self.gate = RelationGate(PLAYER_SIZE)
        joined = width(PLAY_VALUES, settings.cues) + 3 * PLAYER_SIZE
        self.join = nn.Sequential(
            nn.Linear(joined + settings.skeletons * SKELETON_SIZE, size),
            nn.ReLU(),
            nn.Linear(size, size),
        )
        self.blocks = nn.ModuleList(_Block(size, step, settings.dropout) for step in DILATIONS)
        self.norm = nn.LayerNorm(size)

    def forward(self, batch: Example) -> tuple[Tensor, Tensor]:
        """-> (batch, time, size) states, and (batch, time, players, PLAYER_SIZE) players."""
        place, team, present, rest = batch.players.tensor_split([2, 3, 4], -1)
        # Which kit is the lighter says nothing, so the team only enters through pairs.
        players = self.player(torch.cat([place.asinh(), present, rest], -1)) * present
        i, j = torch.triu_indices(NEIGHBOURS, NEIGHBOURS, 1, device=players.device)
        apart = (place[:, :, i] - place[:, :, j]).abs()
        closeness = (-4 * apart.sum(-1, keepdim=True)).exp()
        geometry = [apart.asinh(), closeness, team[:, :, i] * team[:, :, j]]
        ends = torch.eye(NEIGHBOURS).to(players)
        pairs = (self.pair(torch.cat(geometry, -1)) + (ends[i] + ends[j]) @ players).relu()
        relations = self.gate(torch.cat([players, pairs], 2), present[..., 0] > 0)
        actions = self.action(relative_joints(batch.skeletons).flatten(3)).flatten(2)
        parts = [batch.play, players[:, :, 0], players.amax(2), relations, actions]
        states = self.join(torch.cat(parts, -1))
        for block in self.blocks:
            states = block(states, batch.real[..., None])
        return self.norm(states), players


class _Block(nn.Module):
    """A dilated convolution. Unlike an LSTM's, its result is the same in any window of a video."""

    def __init__(self, size: int, step: int, dropout: float) -> None:
        super().__init__()
        self.step, self.norm = step, nn.LayerNorm(size)
        self.mix = nn.Sequential(nn.Linear(3 * size, size), nn.ReLU(), nn.Linear(size, size))
        self.dropout = nn.Dropout1d(dropout)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        normed, time = self.norm(states) * real, states.shape[1]
        padded = nn.functional.pad(normed, (0, 0, self.step, self.step))
        change = self.mix(torch.cat([padded[:, :time], normed, padded[:, -time:]], -1))
        return states + self.dropout(change.mT).mT
