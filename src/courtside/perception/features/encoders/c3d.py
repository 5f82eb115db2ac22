"""C3D (Tran et al., ICCV 2015), up to fc7."""

import re

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool3d

from courtside.perception.features.encoders.preprocessing import CentreCrop, OnBytes
from courtside.perception.inference.checkpoints import Checkpoint

CONVOLUTIONS = (
    {"conv1": 64},
    {"conv2": 128},
    {"conv3a": 256, "conv3b": 256},
    {"conv4a": 512, "conv4b": 512},
    {"conv5a": 512, "conv5b": 512},
)
"""The channels of each layer, in groups that each end with a pooling."""
FC_WIDTH = 4096

# c3d.pickle holds the authors' Caffe weights. Its demo script passes plain RGB, but Caffe trained
# them on BGR less the mean of Sports-1M.
CAFFE = CentreCrop(112, (128, 171)), (101.41, 97.66, 90.25), True
MMACTION = CentreCrop(112, 128), (104, 117, 128), False
"""The crop, the mean of red, green and blue, and whether the network sees BGR."""


class C3D(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        channels = 3
        for group in CONVOLUTIONS:
            for name, width in group.items():
                self.add_module(name, nn.Conv3d(channels, width, 3, padding=1))
                channels = width
        self.fc6 = nn.Linear(channels * 4 * 4, FC_WIDTH)
        self.fc7 = nn.Linear(FC_WIDTH, FC_WIDTH)

    def forward(self, maps: Tensor) -> Tensor:
        """(batch, 3, 16, 112, 112) -> (batch, 4096)."""
        for number, group in enumerate(CONVOLUTIONS, 1):
            for name in group:
                maps = self.get_submodule(name)(maps).relu()
            # The first pooling keeps every frame, and the last pads 7 x 7 to give 4 x 4.
            window = (1, 2, 2) if number == 1 else 2
            maps = max_pool3d(maps, window, padding=(0, 1, 1) if number == 5 else 0)
        return self.fc7(self.fc6(maps.flatten(1)).relu()).relu()


def load_c3d(checkpoint: Checkpoint) -> tuple[CentreCrop, OnBytes]:
    """The names of its tensors tell whose layout it has, and so which preprocessing."""
    state = checkpoint.read()
    crop, mean, bgr = CAFFE
    if any(".conv." in name for name in state):
        crop, mean, bgr = MMACTION
        state = {_from_mmaction(name): value for name, value in state.items()}
    with torch.device("meta"):
        network = C3D()
    checkpoint.fill(network, state, unused=("fc8", "cls_head"))
    return crop, OnBytes(network, mean, white=255, bgr=bgr)


def _from_mmaction(name: str) -> str:
    """`backbone.conv1a.conv.weight` -> `conv1.weight`."""
    return re.sub(r"^(conv[12])a", r"\1", name.removeprefix("backbone.")).replace(".conv.", ".")
