"""The block that our own networks are made of. It is apart from them, since most import timm."""

from collections.abc import Mapping

from torch import Tensor, nn


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, reach: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2 * reach, reach, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def set_tensors(layer: nn.Module, tensors: Mapping[str, Tensor]) -> None:
    """Of a convolution or a norm, which may have another number of channels then."""
    for name, value in tensors.items():
        getattr(layer, name).data = value
    if isinstance(layer, nn.Conv2d):
        layer.out_channels, layer.in_channels = layer.weight.shape[:2]
    else:
        layer.num_features = len(layer.weight)  # type: ignore[arg-type, assignment]


def take_widths(network: nn.Module, state: Mapping[str, Tensor]) -> None:
    """Give its layers the channels that they have in a pruned network's state."""
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Conv2d | nn.BatchNorm2d):
            shapes = {
                key: value.new_empty(state.get(f"{name}.{key}", value).shape)
                for key, value in layer.state_dict().items()
            }
            set_tensors(layer, shapes)
