"""Least squares for each convolution of a thinned network in turn (He et al. 2017)."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

CELLS = 160
"""Of each picture."""
RIDGE = 1e-3


class _ReachedError(Exception):
    """The layers after the one that is fitted need not run."""


@torch.no_grad()
def refit(
    student: nn.Module, teacher: nn.Module, kept: Mapping[str, Tensor], batches: Sequence[Tensor]
) -> dict[nn.Conv2d, Tensor]:
    """So that each gives what the teacher's does, in the channels that are `kept` of it.

    Returns the second moments of the patches that each reads.
    """
    moments, samples = {}, [_sample_outputs(teacher, batch) for batch in batches]
    for name in samples[0]:
        cells, outputs = zip(*(sample[name] for sample in samples), strict=True)
        layer = student.get_submodule(name)
        assert isinstance(layer, nn.Conv2d)
        inputs = (_input_of(layer, student, batch) for batch in batches)
        patches = torch.cat([_patches(layer, *pair) for pair in zip(inputs, cells, strict=True)])
        wanted = torch.cat(outputs)[:, kept.get(name, slice(None))]
        error = wanted - nn.functional.linear(patches, layer.weight.flatten(1), layer.bias)
        moments[layer] = patches.T @ patches / len(patches)
        change = torch.linalg.solve(damped(moments[layer], RIDGE), patches.T @ error / len(patches))
        layer.weight += change.T.view(layer.weight.shape)
    return moments


def damped(moments: Tensor, share: float) -> Tensor:
    return moments + (share * moments.diag().mean() + 1e-12) * torch.eye(len(moments)).to(moments)


def _sample_outputs(network: nn.Module, batch: Tensor) -> dict[str, tuple[Tensor, Tensor]]:
    """For each convolution, in the order that they run: (3, N) random cells, and their outputs."""
    names = {layer: name for name, layer in network.named_modules() if type(layer) is nn.Conv2d}
    samples: dict[str, tuple[Tensor, Tensor]] = {}

    def sample(layer: nn.Conv2d, _inputs: object, output: Tensor) -> None:
        if names[layer] not in samples:
            grid = output[:, 0]
            chosen = torch.randperm(grid.numel())[: CELLS * len(grid)]
            cells = torch.stack(torch.unravel_index(chosen, grid.shape))
            samples[names[layer]] = cells, output.movedim(1, -1)[*cells]

    with ExitStack() as hooks:
        for layer in names:
            hooks.enter_context(layer.register_forward_hook(sample))
        network(batch)
    return samples


def _input_of(layer: nn.Module, network: nn.Module, batch: Tensor) -> Tensor:
    seen: list[Tensor] = []

    def stop(_layer: nn.Module, inputs: tuple[Tensor]) -> None:
        seen.extend(inputs)
        raise _ReachedError

    with layer.register_forward_pre_hook(stop), suppress(_ReachedError):
        network(batch)
    return seen[0]


def _patches(layer: nn.Conv2d, values: Tensor, cells: Tensor) -> Tensor:
    """What the layer reads for each of these cells, in the order of its weights."""
    values = pad(values, [int(layer.padding[0])] * 4)
    reach, [size, _], [stride, _] = layer.dilation[0], layer.kernel_size, layer.stride
    span = reach * (size - 1) + 1
    windows = values.unfold(2, span, stride).unfold(3, span, stride)[..., ::reach, ::reach]
    return windows.movedim(1, 3)[*cells].flatten(1)
