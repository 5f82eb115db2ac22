"""The court detector's head for boxes: a top-down pyramid with CenterNet outputs."""

from torch import Tensor, nn
from torch.nn.functional import interpolate

from courtside.perception.backbone import Backbone
from courtside.perception.court.grid import KINDS, TYPICAL_SIZE


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class CourtHead(nn.Module):
    def __init__(self, coarse: int = 96, fine: int = 64) -> None:
        super().__init__()
        c4, c8, c16, c32 = Backbone.CHANNELS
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
