"""The trainable part of the court detector: a top-down pyramid with CenterNet outputs."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn.functional import interpolate

from courtside.errors import CourtsideError
from courtside.files import atomic
from courtside.perception.backbone import Backbone
from courtside.perception.court.grid import KINDS, TYPICAL_SIZE

FORMAT = {"format": "courtside court head", "format_version": "1"}


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class CourtHead(nn.Module):
    def __init__(self, coarse: int = 96, fine: int = 64) -> None:
        super().__init__()
        c4, c8, c16, c32 = Backbone.CHANNELS
        self.at32 = nn.Sequential(
            _conv(c32, coarse, 1), _conv(coarse, coarse), _conv(coarse, coarse)
        )
        self.from16 = _conv(c16, coarse, 1)
        self.at16 = nn.Sequential(
            _conv(coarse, coarse), _conv(coarse, coarse), _conv(coarse, fine, 1)
        )
        self.from8 = _conv(c8, fine, 1)
        # A ball is two cells wide, so the finest layer is folded in rather than dropped.
        self.from4 = _conv(c4, fine, 2, stride=2)
        self.at8 = nn.Sequential(_conv(fine, fine), _conv(fine, fine))
        self.heat = nn.Conv2d(fine, len(KINDS), 1)
        self.box = nn.Conv2d(fine, 4 * len(TYPICAL_SIZE), 1)
        assert self.heat.bias is not None
        nn.init.constant_(self.heat.bias, -4.6)
        nn.init.normal_(self.box.weight, std=0.01)

    def forward(self, maps: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Backbone maps -> (batch, 4, rows, columns) logits, (batch, 12, rows, columns) boxes."""
        s4, s8, s16, s32 = maps
        top = self.at16(self.from16(s16) + interpolate(self.at32(s32), scale_factor=2.0))
        cells = self.at8(self.from8(s8) + self.from4(s4) + interpolate(top, scale_factor=2.0))
        return self.heat(cells), self.box(cells)

    def save(self, path: Path, provenance: dict[str, str]) -> None:
        state = {
            name: (value.half() if value.ndim == 4 else value).cpu().contiguous()
            for name, value in self.state_dict().items()
        }
        with atomic(path) as partial:
            partial.write_bytes(save(state, FORMAT | provenance))

    @classmethod
    def load(cls, path: Path) -> "CourtHead":
        head = cls()
        try:
            with safe_open(path, "pt") as file:
                if not FORMAT.items() <= (file.metadata() or {}).items():
                    raise ValueError("it has another format")
            head.load_state_dict(load_file(path))
        except (OSError, SafetensorError, RuntimeError, ValueError) as error:
            raise CourtsideError(
                f"{path} is not a court detector head ({error}). Make one with "
                "`courtside train-detector`, or unset segment.weights to use the shipped one."
            ) from error
        return head.eval()


class CourtNetwork(nn.Module):
    """Backbone and head together, for inference."""

    def __init__(self, backbone: Path, head: Path) -> None:
        super().__init__()
        self.backbone, self.head = Backbone(backbone), CourtHead.load(head)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        logits, boxes = self.head(self.backbone(pictures))
        return torch.sigmoid(logits), boxes
