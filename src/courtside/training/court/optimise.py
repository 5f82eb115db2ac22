"""The loop that every part of the court detector is trained in."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from courtside.devices import half_precision
from courtside.errors import CourtsideError
from courtside.files import atomic
from courtside.perception.court.weights import CourtWeights, Network

WARM_UP, SAVE_EVERY = 100, 250
FURTHER_RATE = 0.5
"""The share of the learning rate for a network that is already trained."""


@dataclass(frozen=True)
class Run:
    folder: Path
    """Holds the checkpoints. Its name stands for the labels, the steps and the seed."""
    device: torch.device
    seed: int
    further: CourtWeights | None = None
    """The head to train further. Without one, the networks start afresh."""
    batch: int = 4
    """Crops in each step that trains the backbone."""
    workers: int = 0
    """Processes that prepare those crops ahead of their step."""

    def start(self, name: str, fresh: Network) -> Network:
        return self.further.load(name, fresh) if self.further else fresh

    def autocast(self) -> torch.autocast:
        # float16 would need loss scaling, which these small networks are not worth.
        in_bf16 = half_precision(self.device) == torch.bfloat16
        return torch.autocast(self.device.type, torch.bfloat16, enabled=in_bf16)

    def place(self, module: nn.Module) -> None:
        module.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def optimise(
    name: str,
    module: nn.Module,
    losses: Callable[[int], Iterator[Tensor]],
    run: Run,
    *,
    steps: int,
    rate: float | tuple[float, ...],
) -> None:
    """AdamW on a cosine. `losses(start)` yields the loss of each step from `start` on.

    Several rates are one for each of the module's children.
    """
    run.place(module.train())
    rates = np.atleast_1d(rate) * (FURTHER_RATE if run.further else 1)
    parts = module.children() if len(rates) > 1 else [module]
    groups = [{"params": part.parameters()} for part in parts]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    checkpoint, start = run.folder / f"{name}.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, run.device, weights_only=True)
        module.load_state_dict(saved["module"])
        optimizer.load_state_dict(saved["optimizer"])
        start = saved["step"]

    progress = trange(start, steps, initial=start, total=steps, desc=name, mininterval=5)
    for step, loss in zip(progress, losses(start), strict=False):
        decay = (1 + math.cos(math.pi * step / steps)) / 2
        for group, own in zip(optimizer.param_groups, rates.tolist(), strict=True):
            group["lr"] = own * min(1, (step + 1) / WARM_UP) * decay
        optimizer.zero_grad()
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(module.parameters(), 10).isfinite():
            raise CourtsideError(
                f"Training `{name}` broke down in step {step + 1}: its gradient is not a number. "
                "Try another --seed or --device."
            )
        optimizer.step()
        progress.set_postfix(loss=f"{loss.item():.2f}", refresh=False)
        if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
            state = {"module": module.state_dict(), "optimizer": optimizer.state_dict()}
            with atomic(checkpoint) as partial:
                torch.save({"step": step + 1, **state}, partial)
    module.eval()
