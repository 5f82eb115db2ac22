"""The ResNet-18 behind the court detector, the region features and the clip features."""

from pathlib import Path

import timm
import torch
from safetensors.torch import load_file
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

ALL_LAYERS = 1, 2, 3, 4


class Backbone(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, weights: Path | None, layers: tuple[int, ...] = ALL_LAYERS) -> None:
        """Without ImageNet's `weights`, it is only a shape to load others into."""
        super().__init__()
        self.resnet = timm.create_model("resnet18", features_only=True, out_indices=layers)
        self.is_pretrained = weights is not None
        if weights:
            state = load_file(weights)
            self.resnet.load_state_dict({name: state[name] for name in self.resnet.state_dict()})
        self.register_buffer("mean", 255 * torch.tensor(IMAGENET_DEFAULT_MEAN))
        self.register_buffer("std", 255 * torch.tensor(IMAGENET_DEFAULT_STD))
        self.requires_grad_(False).eval()

    @property
    def channels(self) -> list[int]:
        """Of each map. A pruned one has fewer than timm knows of."""
        layers = self.resnet.feature_info.module_name()  # type: ignore[union-attr, operator]
        return [len(self.resnet.get_parameter(f"{layer}.1.bn2.weight")) for layer in layers]

    @property
    def middle(self) -> nn.ModuleList:
        """The layers that the court detector trains further."""
        return nn.ModuleList([self.resnet.get_submodule(f"layer{n}") for n in (2, 3)])

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """(batch, height, width, 3) RGB bytes -> each layer's map. Strides: 4, 8, 16, 32."""
        return self.resnet(((pictures.float() - self.mean) / self.std).permute(0, 3, 1, 2))
