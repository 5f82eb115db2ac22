"""Which channels to keep: those that the outputs need most, and that the others cannot stand for.

It is Optimal Brain Surgeon (Hassibi and Stork 1993), for whole channels.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from courtside.perception.pruning.groups import Group

STEP = 16
"""A CPU convolves channels in blocks of so many."""
RIDGE = 1e-4


@dataclass
class Reading:
    """Of the channels that one convolution reads, over many pictures."""

    covariance: np.ndarray
    fisher: np.ndarray
    """How much an error in them changes the outputs."""


def choose_channels(
    network: nn.Module,
    groups: Sequence[Group],
    scaled_outputs: Callable[[Tensor], Tensor],
    batches: Iterable[Tensor],
    work: float,
) -> list[Tensor]:
    """For each group, so that this share of the network's multiplications is left.

    `scaled_outputs` runs it, and scales each output by how much an error in it matters.
    """
    readers = [layer for group in groups for layer in group.readers]
    readings, uses = _measure(network, readers, scaled_outputs, batches)
    orders, losses = zip(
        *(removal_order([readings[layer] for layer in group.readers]) for group in groups),
        strict=True,
    )
    written = {layer: n for n, group in enumerate(groups) for layer in group.writers}
    read = {layer: n for n, group in enumerate(groups) for layer in group.readers}
    widths = np.array([group.width for group in groups])

    def cost(removed: np.ndarray) -> float:
        left = np.append(1 - removed / widths, 1)
        return sum(
            count * left[written.get(layer, -1)] * left[read.get(layer, -1)]
            for layer, count in uses.items()
        )

    removed, steps = np.zeros(len(groups), int), STEP * np.eye(len(groups), dtype=int)
    target = work * cost(removed)
    while (now := cost(removed)) > target and (widths - removed > STEP).any():
        prices = {
            n: losses[n][removed[n] : removed[n] + STEP].sum() / (now - cost(removed + steps[n]))
            for n in np.flatnonzero(widths - removed > STEP)
        }
        removed += steps[min(prices, key=prices.__getitem__)]
    return [torch.tensor(np.sort(order[n:])) for order, n in zip(orders, removed, strict=True)]


def removal_order(readings: Sequence[Reading]) -> tuple[np.ndarray, np.ndarray]:
    """The channels, from the most expendable on, and the loss that removing each then adds."""
    covariance = np.stack([reading.covariance for reading in readings])
    fisher, width = np.stack([reading.fisher for reading in readings]), covariance.shape[1]
    ridge = RIDGE * covariance.trace(axis1=1, axis2=2)[:, None, None] / width + 1e-12
    precision = np.linalg.inv(covariance + ridge * np.eye(width))
    left, order, losses = list(range(width)), [], []
    while left:
        loss = (fisher[:, left, left] / precision[:, left, left]).sum(0)
        order.append(channel := left.pop(loss.argmin()))
        losses.append(loss.min())
        # The others take over its work, by the weights of a regression of it on them.
        shares = precision[:, :, [channel]] / precision[:, [[channel]], channel]
        precision -= shares * precision[:, [channel]]
        fisher -= shares * fisher[:, [channel]]
        fisher -= fisher[:, :, [channel]] * shares.mT
    return np.array(order), np.array(losses)


def _measure(
    network: nn.Module,
    readers: Sequence[nn.Conv2d],
    scaled_outputs: Callable[[Tensor], Tensor],
    batches: Iterable[Tensor],
) -> tuple[dict[nn.Conv2d, Reading], dict[nn.Conv2d, int]]:
    """And each convolution's multiplications."""
    readings = {layer: Reading(*np.zeros((2, *[layer.in_channels] * 2))) for layer in readers}
    uses = {}

    def add_gradient(reading: Reading, gradient: Tensor) -> None:
        cells = gradient.transpose(0, 1).flatten(1)
        reading.fisher += (cells @ cells.T).cpu().numpy()

    def before(layer: nn.Conv2d, inputs: tuple[Tensor]) -> Tensor:
        # A copy's gradient is this reader's alone.
        own = inputs[0].clone().requires_grad_()
        own.register_hook(partial(add_gradient, readings[layer]))
        cells = own.detach().transpose(0, 1).flatten(1)
        readings[layer].covariance += cells.cov(correction=0).cpu().numpy()
        return own

    def after(layer: nn.Conv2d, _inputs: object, output: Tensor) -> None:
        uses[layer] = layer.weight.numel() * output[0, 0].numel()

    with ExitStack() as hooks:
        for layer in readers:
            hooks.enter_context(layer.register_forward_pre_hook(before))
        for module in network.modules():
            if isinstance(module, nn.Conv2d):
                hooks.enter_context(module.register_forward_hook(after))
        for batch in batches:
            outputs = scaled_outputs(batch)
            outputs.backward(torch.randn_like(outputs))
    return readings, uses
