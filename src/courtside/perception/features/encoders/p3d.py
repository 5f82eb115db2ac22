"""The Pseudo-3D ResNet (Qiu et al., ICCV 2017), up to pool5.

Layers bear the names that they have in the checkpoints of qijiezhao/pseudo-3d-pytorch.
"""

import logging
from itertools import cycle

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool3d

from courtside.perception.features.encoders.preprocessing import CentreCrop, OnBytes
from courtside.perception.inference.checkpoints import Checkpoint, State

log = logging.getLogger(__name__)

BLOCKS = {63: (3, 4, 6, 3), 131: (3, 4, 23, 3), 199: (3, 8, 36, 3)}
"""For each depth, the blocks in res2 to res5."""
STEM_WIDTH = 64
CROP = CentreCrop(160, (182, 242))
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class PseudoBlock(nn.Module):
    """A bottleneck round a spatial filter S and a temporal filter T.

    Kind A is T(S(x)), kind B is S(x) + T(x), and kind C is S(x) + T(S(x)).
    """

    def __init__(self, channels: int, width: int, stride: int, kind: str) -> None:
        super().__init__()
        self.kind, step = kind, (1, stride, stride)
        self.conv1 = nn.Conv3d(channels, width, 1, step, bias=False)
        self.conv2 = nn.Conv3d(width, width, (1, 3, 3), padding="same", bias=False)
        self.conv3 = nn.Conv3d(width, width, (3, 1, 1), padding="same", bias=False)
        self.conv4 = nn.Conv3d(width, 4 * width, 1, bias=False)
        self.bn1, self.bn2, self.bn3, self.bn4 = (nn.BatchNorm3d(n * width) for n in (1, 1, 1, 4))
        self.downsample = nn.Sequential()
        if channels != 4 * width:
            self.downsample.append(nn.Conv3d(channels, 4 * width, 1, step, bias=False))
            self.downsample.append(nn.BatchNorm3d(4 * width))

    def forward(self, maps: Tensor) -> Tensor:
        """(batch, channels, time, height, width), in and out."""
        narrow = self.bn1(self.conv1(maps)).relu()
        spatial = self.bn2(self.conv2(narrow)).relu()
        temporal = self.bn3(self.conv3(narrow if self.kind == "B" else spatial)).relu()
        mixed = temporal if self.kind == "A" else spatial + temporal
        return (self.bn4(self.conv4(mixed)) + self.downsample(maps)).relu()


class FlatBlock(nn.Module):
    """A 2D bottleneck, for res5, by which time has been pooled away."""

    def __init__(self, channels: int, width: int, stride: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(channels, width, 1, stride, bias=False)
        self.conv_normal = nn.Conv2d(width, width, 3, padding="same", bias=False)
        self.conv4 = nn.Conv2d(width, 4 * width, 1, bias=False)
        self.bn1, self.bn_normal, self.bn4 = (nn.BatchNorm2d(n * width) for n in (1, 1, 4))
        self.downsample = nn.Sequential()
        if channels != 4 * width:
            self.downsample.append(nn.Conv2d(channels, 4 * width, 1, stride, bias=False))
            self.downsample.append(nn.BatchNorm2d(4 * width))

    def forward(self, maps: Tensor) -> Tensor:
        """(batch, channels, height, width), in and out."""
        narrow = self.bn1(self.conv1(maps)).relu()
        spatial = self.bn_normal(self.conv_normal(narrow)).relu()
        return (self.bn4(self.conv4(spatial)) + self.downsample(maps)).relu()


class P3D(nn.Module):
    def __init__(self, depth: int) -> None:
        super().__init__()
        self.conv1_custom = nn.Conv3d(3, STEM_WIDTH, (1, 7, 7), (1, 2, 2), (0, 3, 3), bias=False)
        self.bn1 = nn.BatchNorm3d(STEM_WIDTH)
        layers = [nn.Sequential() for _ in BLOCKS[depth]]
        # The kinds keep taking turns from one layer into the next.
        channels, kinds = STEM_WIDTH, cycle("ABC")
        for number, count in enumerate(BLOCKS[depth]):
            width = STEM_WIDTH * 2**number
            for place in range(count):
                shape = channels, width, 2 if number and not place else 1
                block = PseudoBlock(*shape, next(kinds)) if number < 3 else FlatBlock(*shape)
                layers[number].append(block)
                channels = 4 * width
        self.layer1, self.layer2, self.layer3, self.layer4 = layers

    def forward(self, clips: Tensor) -> Tensor:
        """(batch, 3, 16, 160, 160) -> (batch, 2048)."""
        maps = self.bn1(self.conv1_custom(clips)).relu()
        maps = max_pool3d(maps, (2, 3, 3), 2, (0, 1, 1))
        for layer in (self.layer1, self.layer2, self.layer3):
            maps = max_pool3d(layer(maps), (2, 1, 1))
        return self.layer4(maps.squeeze(2)).mean((2, 3))


def load_p3d(checkpoint: Checkpoint) -> tuple[CentreCrop, OnBytes]:
    state = checkpoint.read()
    with torch.device("meta"):
        network = P3D(_depth(state))
    checkpoint.fill(network, state, unused=("fc",))
    if len(state.get("fc.bias", ())) == 600:
        log.warning(
            "%s has 600 classes. The published Kinetics-600 weights were trained at 224 or 299 "
            "pixels, and p3d runs them at 160.",
            checkpoint.path,
        )
    return CROP, OnBytes(network, MEAN, STD)


def _depth(state: State) -> int:
    """The least depth with room for all its blocks, so that one with gaps is seen to have them."""
    blocks = {tuple(name.split(".")[:2]) for name in state if name.startswith("layer")}
    for depth, counts in BLOCKS.items():
        room = {(f"layer{n}", str(i)) for n, count in enumerate(counts, 1) for i in range(count)}
        if blocks <= room:
            return depth
    return max(BLOCKS)
