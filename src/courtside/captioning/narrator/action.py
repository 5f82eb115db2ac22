"""The action branch: what single players' bodies do (Yu et al., section 3.2)."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from courtside.cache.labels import DESCRIPTOR_VALUES, JOINTS
from courtside.captioning.narrator.settings import NarratorSettings
from courtside.captioning.narrator.shortcut import Shortcut

LIMB, SPEED, BALL_STEP = 0.05, 0.15, 0.02
"""Typical sizes, in fractions of the picture, of a limb, a second's run and the ball's step."""

BALL_VALUES = 7


class ActionBranch(nn.Module):
    given: Tensor

    def __init__(self, settings: NarratorSettings) -> None:
        super().__init__()
        optional = {"dx": settings.flow, "dy": settings.flow, "f": settings.team_flag}
        given = torch.tensor([optional.get(value, True) for value in DESCRIPTOR_VALUES])
        self.register_buffer("given", given, persistent=False)
        self.skeletons, self.relative = settings.skeletons, settings.relative_inputs
        sizes = (self.skeletons * len(JOINTS) * len(DESCRIPTOR_VALUES), *settings.action_mlp)
        self.mlp = nn.Sequential()
        for inputs, outputs in pairwise(sizes):
            self.mlp.extend([nn.Dropout(settings.dropout), nn.Linear(inputs, outputs), nn.ReLU()])
        width = sizes[-1] + BALL_VALUES * self.relative
        self.lstm = nn.LSTM(width, settings.branch_size, batch_first=True)
        self.shortcut = Shortcut(width, settings.branch_size) if settings.shortcuts else None

    def forward(self, skeletons: Tensor) -> Tensor:
        """(batch, time, 10, 17, 10) descriptors -> (batch, time, branch size)."""
        skeletons = skeletons[:, :, : self.skeletons] * self.given
        if self.relative:
            steps = torch.cat(
                [self.mlp(relative_joints(skeletons).flatten(2)), ball_motion(skeletons)], -1
            )
        else:
            steps = self.mlp(skeletons.flatten(2))
        states = self.lstm(steps)[0]
        return self.shortcut(steps, states) if self.shortcut else states


def relative_joints(skeletons: Tensor) -> Tensor:
    """The same ten values, with the joint taken from its centre and the ball from the joint.

    The paper leaves these differences for the network to learn, which takes thousands of clips.
    """
    joint, centre, flow, ball, confidence, flag = skeletons.split([2, 2, 2, 2, 1, 1], -1)
    values = [
        (joint - centre) / LIMB,
        centre - 0.5,
        (flow / SPEED).asinh(),
        ((ball - joint) / LIMB).asinh(),
    ]
    return torch.cat([*values, confidence, flag], -1) * (confidence > 0)


def ball_motion(skeletons: Tensor) -> Tensor:
    """(batch, time, 7): the ball's last step, its place by the nearest player, and that team."""
    nearest = skeletons[:, :, 0]
    detected = nearest[..., 8:9] > 0
    _, centre, _, ball, _, flag = (nearest.sum(2) / detected.sum(2).clamp(min=1)).split(
        [2, 2, 2, 2, 1, 1], -1
    )
    known = ball.any(-1, keepdim=True)
    before = torch.cat([ball[:, :1], ball[:, :-1]], 1)
    step = ((ball - before) / BALL_STEP).asinh() * before.any(-1, keepdim=True)
    offset = ((ball - centre) / LIMB).asinh()
    return torch.cat([step, step[..., :1].abs(), offset, offset[..., :1].abs(), flag], -1) * known
