"""The paper's four-class segmenter (Yu et al., section 3.1), as a second head on the backbone."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d

from courtside.cache.labels import MapClass
from courtside.perception.backbone import Backbone
from courtside.perception.court.grid import STRIDE
from courtside.perception.court.head import CourtHead, conv


class MapInputs(NamedTuple):
    """Each is (batch, channels, rows, columns), at stride 8 except for `fine`."""

    fine: Tensor
    """The backbone's first layer, at stride 4."""
    cells: Tensor
    """The box head's pyramid, which knows players from referees and spectators."""
    colours: Tensor
    players: Tensor
    """The box head's chance of a player's centre."""

    @classmethod
    def of(cls, pictures: Tensor, fine: Tensor, cells: Tensor, head: CourtHead) -> "MapInputs":
        colours = avg_pool2d(pictures.permute(0, 3, 1, 2).float(), STRIDE) / 64 - 2
        return cls(fine, cells, colours, head.heat(cells)[:, :1].sigmoid())


class Segmenter(nn.Module):
    def __init__(self, width: int = 40) -> None:
        super().__init__()
        self.from_fine = conv(Backbone.CHANNELS[0], 24, 2, stride=2)
        self.mix = conv(24 + 64 + 3, width, 1)
        self.others = nn.Conv2d(width, width, 1)
        self.spread = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(width, width, 3, padding=reach, dilation=reach, bias=False),
                nn.BatchNorm2d(width),
                nn.ReLU(inplace=True),
            )
            for reach in (1, 4, 2)
        )
        self.classes = nn.Conv2d(width, len(MapClass), 1)

    def forward(self, inputs: MapInputs) -> Tensor:
        """-> (batch, 4, rows, columns) logits."""
        cells = self.mix(torch.cat([self.from_fine(inputs.fine), inputs.cells, inputs.colours], 1))
        # A kit is one team's only beside the other's, so each cell sees the average player.
        weight = inputs.players**2
        weight = weight / (weight.sum((2, 3), keepdim=True) + 1e-3)
        cells = cells + self.others((cells * weight).sum((2, 3), keepdim=True))
        for layer in self.spread:
            cells = cells + layer(cells)
        return self.classes(cells)
