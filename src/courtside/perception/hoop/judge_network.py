"""The hoop judge: from crops of a hoop, when a shot arrives and when a ball goes through."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, relu

from courtside.perception.hoop.crops import SIDE
from courtside.perception.layers import conv

CELL = 4
"""Pixels in a cell of the ball's map."""
WIDTH, DILATIONS = 96, (1, 2, 4, 8, 1)
BATCH_FRAMES = 32
"""Large batches of many sizes would break up the heap, and hold a gigabyte over a long video."""


class HoopJudge(nn.Module):
    cells: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(7, 16, 4, stride=2), conv(16, 24, stride=2), conv(24, 24))
        self.ball = nn.Conv2d(24, 1, 3, padding=1)
        # The ring and the net, where a ball inside looks different from one in front or behind.
        self.hoop = nn.Sequential(
            conv(25, 32), conv(32, 32, stride=2), nn.Flatten(), nn.Linear(32 * 16, 48)
        )
        self.join = nn.Sequential(nn.Linear(48 + 16 + 10, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU())
        self.time = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, 3, padding=step, dilation=step) for step in DILATIONS
        )
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in DILATIONS)
        self.events = nn.Linear(WIDTH, 2)
        nn.init.constant_(self.events.bias, -2.5)
        across = torch.linspace(-2, 2, SIDE // CELL)
        self.register_buffer("cells", torch.cartesian_prod(across, across), persistent=False)

    def forward(self, frames: Tensor, lengths: list[int]) -> tuple[list[Tensor], Tensor]:
        """Clips one after another, as `with_motion` gives them -> logits.

        For each clip, (frames, 2) of an arrival and of a basket. For all, (frames, cells + 1) of
        the ball being in each cell, and lastly in none.
        """
        batches = [frames] if self.training else frames.split(BATCH_FRAMES)
        ball, belief, looks = map(torch.cat, zip(*map(self._look, batches), strict=True))
        seen = belief.sum(1, keepdim=True)
        place = belief @ self.cells / (seen + 0.01)
        spread = belief @ self.cells.square() / (seen + 0.01) - place.square()
        came, goes = place.diff(dim=0, prepend=place[:1]), place.diff(dim=0, append=place[-1:])
        path = [seen, place * seen, spread.sum(1, keepdim=True), place.abs() * seen]
        path += [(3 * step).tanh() * seen for step in (came, goes)]
        joined = self.join(torch.cat([looks, *path], 1))
        return [self._over_time(clip) for clip in joined.split(lengths)], ball

    def _look(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each frame alone -> the ball's logits, each cell's probability, and the hoop's looks."""
        pixels = frames.permute(0, 3, 1, 2).float()
        middle = pixels.new_tensor([114] * 3 + [128] * 3 + [0])[:, None, None]
        scale = pixels.new_tensor([1 / 100] * 3 + [1 / 25] * 4)[:, None, None]
        fine = self.fine(pixels.sub_(middle).mul_(scale))
        ball = pad(self.ball(fine).flatten(1), (0, 1), value=3.0)
        belief = ball.softmax(1)[:, :-1].detach()
        ball_map = belief.unflatten(1, (1, *fine.shape[2:]))
        regions = nn.functional.avg_pool2d(ball_map, 4).flatten(1) * 16
        hoop = self.hoop(torch.cat([fine, 4 * ball_map], 1)[:, :, 5:13, 4:12])
        return ball, belief, torch.cat([hoop, regions], 1)

    def _over_time(self, states: Tensor) -> Tensor:
        for layer, norm in zip(self.time, self.norms, strict=True):
            states = states + relu(layer(norm(states).T).T)
        return self.events(states)
