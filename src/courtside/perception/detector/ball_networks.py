"""The two small networks that find the ball: one spots places, the other judges each closely.

A ball is a dozen pixels wide, and what tells it from a head or a hand is lost in features that
were frozen on ImageNet. These networks therefore start from the pixels: RGB, and what has changed.
"""

from dataclasses import replace

import numpy as np
import timm
from torch import Tensor, nn

from courtside.perception.detector.ball_places import PATCH
from courtside.perception.detector.weights import CourtWeights, Network
from courtside.perception.layers import conv

CHANNELS = 4
FIRST_LAYERS = {"spotter": "spotter.body.0.0.weight", "judge": "judge.resnet.conv1.weight"}


def _standardised(pictures: Tensor) -> Tensor:
    return ((pictures.float() - 114) / 58).permute(0, 3, 1, 2)


class BallSpotter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(CHANNELS, 16, 4, stride=2),
            conv(16, 32, 4, stride=2),
            conv(32, 32),
            conv(32, 48, 4, stride=2),
            conv(48, 48),
            conv(48, 48),
        )
        # A player's height round each cell, which shows whether a round thing sits on shoulders.
        last = nn.Conv2d(64, 48, 1, bias=False)
        nn.init.zeros_(last.weight)
        self.context = nn.Sequential(
            conv(48, 64, 2, stride=2), conv(64, 64), conv(64, 64), last, nn.Upsample(scale_factor=2)
        )
        self.heat, self.box = nn.Conv2d(48, 1, 1), nn.Conv2d(48, 3, 1)
        assert self.heat.bias is not None
        nn.init.constant_(self.heat.bias, -4.0)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Bytes -> (batch, rows, columns) logits, (batch, 3, rows, columns) dx, dy and size."""
        cells = self.body[:-1](_standardised(pictures))
        cells = self.body[-1](cells + self.context(cells))
        return self.heat(cells)[:, 0], self.box(cells)


class BallJudge(nn.Module):
    """The first half of a ResNet-18, trained further, and two layers that sum up the patch."""

    def __init__(self) -> None:
        super().__init__()
        self.resnet = timm.create_model(
            "resnet18", in_chans=CHANNELS, features_only=True, out_indices=(2,)
        )
        self.verdict = nn.Sequential(
            conv(128, 96, 4, stride=2),
            nn.Flatten(),
            nn.Linear(96 * (PATCH // 16) ** 2, 64),
            nn.ReLU(inplace=True),
            nn.Linear(64, 1),
        )

    def forward(self, strips: Tensor) -> Tensor:
        """(batch, N * PATCH, PATCH, 4) patches, one above another -> (batch, N) logits."""
        [features] = self.resnet(_standardised(strips.reshape(-1, PATCH, PATCH, CHANNELS)))
        return self.verdict(features).reshape(strips.shape[0], -1)


class Spotting(BallSpotter):
    """For inference, with probabilities in place of logits."""

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        logits, boxes = super().forward(pictures)
        return logits.sigmoid(), boxes


class Judging(BallJudge):
    """For inference. Converters trace it on a square that is no whole patch."""

    def forward(self, strips: Tensor) -> tuple[Tensor]:  # type: ignore[override]
        return (super().forward(strips[:, : strips.shape[1] // PATCH * PATCH, :PATCH]),)


def load_ball_network(weights: CourtWeights, name: str, network: Network) -> Network:
    """Weights that read RGB alone, as version 0.1.0's do, give the results that they gave."""
    first = weights.tensors.get(FIRST_LAYERS[name])
    if first is not None and first.shape[1:2] == (3,):
        # A fresh context adds nothing, and nor does a channel whose weights are zero.
        added = {
            f"{name}.{key}": value.numpy()
            for key, value in network.state_dict().items()
            if key.startswith("context.")
        }
        added[FIRST_LAYERS[name]] = np.insert(first, 3, 0, axis=1)
        weights = replace(weights, tensors=weights.tensors | added)
    return weights.load(name, network)
