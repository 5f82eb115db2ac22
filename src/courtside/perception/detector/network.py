"""The court detector's network: a backbone, a head for boxes and a head for the four-class map."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, interpolate

from courtside.cache.labels import MapClass
from courtside.perception.detector.grid import KINDS, STRIDE, TYPICAL_SIZE
from courtside.perception.detector.trained_backbone import load_backbone
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.layers import conv


class CourtHead(nn.Module):
    """A top-down pyramid with CenterNet outputs."""

    def __init__(self, channels: Sequence[int], coarse: int = 96, fine: int = 64) -> None:
        super().__init__()
        c4, c8, c16, c32 = channels
        self.at32 = nn.Sequential(conv(c32, coarse, 1), conv(coarse, coarse), conv(coarse, coarse))
        self.from16 = conv(c16, coarse, 1)
        self.at16 = nn.Sequential(conv(coarse, coarse), conv(coarse, coarse), conv(coarse, fine, 1))
        self.from8 = conv(c8, fine, 1)
        # A ball is two cells wide, so the finest layer is folded in rather than dropped.
        self.from4 = conv(c4, fine, 2, stride=2)
        self.at8 = nn.Sequential(conv(fine, fine), conv(fine, fine))
        self.heat = nn.Conv2d(fine, len(KINDS), 1)
        self.box = nn.Conv2d(fine, 4 * len(TYPICAL_SIZE), 1)
        assert self.heat.bias is not None
        nn.init.constant_(self.heat.bias, -4.6)
        nn.init.normal_(self.box.weight, std=0.01)

    def cells(self, maps: list[Tensor]) -> Tensor:
        """Backbone maps -> the pyramid's (batch, 64, rows, columns) features at stride 8."""
        s4, s8, s16, s32 = maps
        top = self.at16(self.from16(s16) + interpolate(self.at32(s32), scale_factor=2.0))
        return self.at8(self.from8(s8) + self.from4(s4) + interpolate(top, scale_factor=2.0))

    def forward(self, maps: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Backbone maps -> (batch, 4, rows, columns) logits, (batch, 12, rows, columns) boxes."""
        cells = self.cells(maps)
        return self.heat(cells), self.box(cells)


class MapInputs(NamedTuple):
    """Each is (batch, channels, rows, columns), at stride 8 except for `fine`."""

    fine: Tensor
    """The backbone's first layer, at stride 4."""
    cells: Tensor
    """The box head's pyramid, which knows players from referees and spectators."""
    colours: Tensor
    players: Tensor
    """The box head's probability of a player's centre."""

    @classmethod
    def of(cls, pictures: Tensor, fine: Tensor, cells: Tensor, head: CourtHead) -> "MapInputs":
        colours = avg_pool2d(pictures.permute(0, 3, 1, 2).float(), STRIDE) / 64 - 2
        return cls(fine, cells, colours, head.heat(cells)[:, :1].sigmoid())


class Segmenter(nn.Module):
    """The four-class segmenter of Yu et al., section 3.1."""

    def __init__(self, channels: Sequence[int], width: int = 40) -> None:
        super().__init__()
        self.from_fine = conv(channels[0], 24, 2, stride=2)
        self.mix = conv(24 + 64 + 3, width, 1)
        self.others = nn.Conv2d(width, width, 1)
        self.spread = nn.ModuleList(conv(width, width, reach=reach) for reach in (1, 4, 2))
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


class CourtNetwork(nn.Module):
    def __init__(self, weights: CourtWeights) -> None:
        super().__init__()
        self.backbone = load_backbone(weights)
        self.head = weights.load("boxes", CourtHead(self.backbone.channels))
        self.segmenter = weights.load("map", Segmenter(self.backbone.channels))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """RGB bytes -> the heat maps of centres, the boxes' offsets and the four-class map."""
        maps = self.backbone(pictures)
        cells = self.head.cells(maps)
        classes = self.segmenter(MapInputs.of(pictures, maps[0], cells, self.head))
        return self.head.heat(cells).sigmoid(), self.head.box(cells), classes.softmax(1)
