"""The number reader's network: where on a torso a whole number shows, and its two digits."""

from torch import Tensor, nn

from courtside.perception.layers import conv

DIGITS = 11
"""The eleventh is the first digit of a number that has only one."""


class NumberNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv(3, 32, 4, stride=2),
            conv(32, 40),
            conv(40, 72, 4, stride=2),
            conv(72, 72),
            conv(72, 96),
        )
        # A cell on one digit must see the other, or it reads half of the number.
        last = nn.Conv2d(48, 96, 1, bias=False)
        nn.init.zeros_(last.weight)
        self.context = nn.Sequential(conv(96, 48, 1), conv(48, 48, reach=2), conv(48, 48), last)
        self.mix = conv(96, 128, 1)
        self.outputs = nn.Conv2d(128, 1 + 2 * DIGITS, 1)

    def forward(self, pictures: Tensor) -> tuple[Tensor]:
        """(batch, 48, 48, 3) RGB bytes -> (batch, 23, 12, 12): logits: centre, then digits."""
        cells = self.layers(pictures.permute(0, 3, 1, 2).float() / 60 - 2)
        return (self.outputs(self.mix(cells + self.context(cells))),)
