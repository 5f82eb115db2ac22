"""The ResNet-18 behind the court detector, the region features and the clip features."""

from pathlib import Path

import timm
import torch
from safetensors.torch import load_file
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn


class Backbone(nn.Module):
    CHANNELS = (64, 128, 256, 512)
    mean: Tensor
    std: Tensor

    def __init__(self, weights: Path, layers: tuple[int, ...] = (1, 2, 3, 4)) -> None:
        super().__init__()
        self.resnet = timm.create_model("resnet18", features_only=True, out_indices=layers)
        state = load_file(weights)
        self.resnet.load_state_dict({name: state[name] for name in self.resnet.state_dict()})
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_DEFAULT_MEAN))
        self.register_buffer("std", 255 * torch.tensor(IMAGENET_DEFAULT_STD))
        self.requires_grad_(False).eval()

    @property
    def middle(self) -> nn.ModuleList:
        """The layers that the court detector trains further, and keeps its own copy of."""
        return nn.ModuleList([self.resnet.get_submodule(f"layer{n}") for n in (2, 3)])

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """(batch, height, width, 3) RGB bytes -> each layer's map. Strides: 4, 8, 16, 32."""
        return self.resnet(((pictures.float() - self.mean) / self.std).permute(0, 3, 1, 2))
