"""The channels of a ResNet that can only be removed together."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from torch import Tensor, nn

from courtside.perception.features.backbone import Backbone
from courtside.perception.layers import set_tensors


class Group(NamedTuple):
    """Channels that these convolutions and norms write, and that those convolutions read."""

    writers: list[nn.Conv2d]
    norms: list[nn.BatchNorm2d]
    readers: list[nn.Conv2d]

    @property
    def width(self) -> int:
        return len(self.writers[0].weight)

    def keep(self, channels: Tensor) -> None:
        for layer in (*self.writers, *self.norms):
            tensors = layer.state_dict().items()
            set_tensors(layer, {name: value[channels] for name, value in tensors if value.ndim})
        for layer in self.readers:
            set_tensors(layer, {"weight": layer.weight.detach()[:, channels]})


def channel_groups(backbone: Backbone, readers: Sequence[Sequence[nn.Conv2d]]) -> list[Group]:
    """`readers` are the heads' convolutions on each of the backbone's layers, from the first."""

    def groups(resnet: Any) -> Iterator[Group]:
        # Shortcuts add up the outputs of a layer's blocks, and in the first layer the stem's too.
        yield (stream := Group([resnet.conv1], [resnet.bn1], []))
        for number, heads in enumerate(readers, 1):
            for block in resnet.get_submodule(f"layer{number}"):
                stream.readers.append(block.conv1)
                yield Group([block.conv1], [block.bn1], [block.conv2])
                if block.downsample:
                    shortcut, norm = block.downsample
                    stream.readers.append(shortcut)
                    yield (stream := Group([shortcut], [norm], []))
                stream.writers.append(block.conv2)
                stream.norms.append(block.bn2)
            stream.readers.extend(heads)

    return list(groups(backbone.resnet))
