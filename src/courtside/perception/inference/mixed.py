"""Mixed precision for other people's networks: 16-bit convolutions, and all else in fp32.

Autocast would also round the coordinates that these networks add up, by several pixels.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from courtside.devices import half_precision
from courtside.perception.inference.precision import EXACT, choose_precision
from courtside.settings.section import Compute


def mix_precision(
    network: nn.Module, compute: Compute, probe: Callable[[], Sequence[np.ndarray]]
) -> str:
    """Change the network if `probe`, which runs it, then gives much the same. Names the result."""
    layers = [layer for layer in network.modules() if type(layer) is nn.Conv2d]
    half = half_precision(layers[0].weight.device) if layers else None
    if half is None or compute.precision == "fp32":
        return EXACT

    def switch(precision: str) -> None:
        for layer in layers:
            vars(layer).pop("forward", None)
            if precision != EXACT:
                weight = layer.weight.detach().to(half, memory_format=torch.channels_last)
                bias = None if layer.bias is None else layer.bias.detach().to(half)
                vars(layer)["forward"] = partial(_convolve, layer, weight, bias)

    def outputs(precision: str) -> Sequence[np.ndarray]:
        switch(precision)
        return probe()

    switch(chosen := choose_precision([str(half).removeprefix("torch.")], outputs))
    return chosen


def _convolve(layer: nn.Conv2d, weight: Tensor, bias: Tensor | None, values: Tensor) -> Tensor:
    return layer._conv_forward(values.to(weight.dtype), weight, bias).float()
