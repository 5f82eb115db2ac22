"""Training a convolution in the principal components of what it reads, which takes fewer steps."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from courtside.perception.pruning.refit import damped

DAMPING = 0.1


class Whitened(nn.Module):
    """A change to the weights. With all its values at 1, it is about as large as the output."""

    start: Tensor
    basis: Tensor
    scales: Tensor

    def __init__(self, weight: Tensor, moments: Tensor) -> None:
        super().__init__()
        variances, components = torch.linalg.eigh(damped(moments, DAMPING))
        rows = weight.flatten(1)
        self.register_buffer("start", weight.clone())
        self.register_buffer("basis", (components * (len(moments) * variances).rsqrt()).T)
        self.register_buffer("scales", (rows @ moments * rows).sum(1, keepdim=True).relu().sqrt())

    def forward(self, change: Tensor) -> Tensor:
        weight = self.start + (self.scales * change @ self.basis).view(self.start.shape)
        return weight.contiguous(memory_format=torch.channels_last)

    def right_inverse(self, weight: Tensor) -> Tensor:
        return weight.new_zeros(len(weight), len(self.basis))


@contextmanager
def whitened(moments: Mapping[nn.Conv2d, Tensor]) -> Iterator[None]:
    """Within it, these layers' weights are trained as changes."""
    for layer, second in moments.items():
        change = Whitened(layer.weight.detach(), second)
        layer.weight.requires_grad_()
        parametrize.register_parametrization(layer, "weight", change, unsafe=True)
    yield
    for layer in moments:
        parametrize.remove_parametrizations(layer, "weight")
