"""The rim finder's network. Hoops do not move, so it can afford a larger picture than players'."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn.functional import interpolate

from courtside.perception.detector.trained_backbone import load_backbone
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.layers import conv

LAYERS = 2, 3
"""Of the backbone, which the head reads."""


class RimHead(nn.Module):
    """CenterNet outputs at stride 8. The coarse layers see the board, which tells a ring apart."""

    def __init__(self, channels: Sequence[int], coarse: int = 96, fine: int = 48) -> None:
        super().__init__()
        c8, c16 = channels
        self.at16 = nn.Sequential(
            conv(c16, coarse, 1), conv(coarse, coarse, reach=2), conv(coarse, fine, 1)
        )
        self.from8, self.at8 = conv(c8, fine, 1), conv(fine, fine)
        self.heat, self.box = nn.Conv2d(fine, 1, 1), nn.Conv2d(fine, 3, 1)
        assert self.heat.bias is not None
        nn.init.constant_(self.heat.bias, -4.6)
        nn.init.normal_(self.box.weight, std=0.01)

    def forward(self, maps: list[Tensor]) -> tuple[Tensor, Tensor]:
        """-> (batch, rows, columns) logits, (batch, 3, rows, columns) dx, dy and log width."""
        s8, s16 = maps
        cells = self.at8(self.from8(s8) + interpolate(self.at16(s16), scale_factor=2.0))
        return self.heat(cells)[:, 0], self.box(cells)


class RimNetwork(nn.Module):
    def __init__(self, weights: CourtWeights) -> None:
        super().__init__()
        self.backbone = load_backbone(weights, LAYERS)
        self.head = weights.load("rims", RimHead(self.backbone.channels))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """RGB bytes -> the heat map of rings' centres, and their offsets."""
        logits, offsets = self.head(self.backbone(pictures))
        return logits.sigmoid(), offsets
