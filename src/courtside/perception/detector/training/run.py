"""What the fits of the court detector's parts share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from courtside.devices import half_precision
from courtside.perception.detector.weights import CourtWeights, Network
from courtside.settings.models import TrainingSettings
from courtside.settings.section import Compute
from courtside.training.loop import Resume, Trainer

FURTHER_LR_MULTIPLIER = 0.5


@dataclass(frozen=True)
class Run:
    folder: Path
    recipe: str
    """The labels, the steps and the seed. Only a run with the same resumes from `folder`."""
    device: torch.device
    seed: int
    steps: int
    weights: CourtWeights
    further: bool
    """Whether the networks go on from `weights`, or start afresh."""
    batch: int
    """Crops in each step that trains the backbone."""
    workers: int
    """Processes that prepare those crops ahead of their step."""

    def start(self, name: str, fresh: Network) -> Network:
        return self.weights.load(name, fresh) if self.further else fresh

    def autocast(self) -> torch.autocast:
        in_bf16 = half_precision(self.device) == torch.bfloat16
        return torch.autocast(self.device.type, torch.bfloat16, enabled=in_bf16)

    def place(self, module: nn.Module) -> None:
        module.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def fit(
        self,
        name: str,
        module: nn.Module,
        losses: Callable[[int], Iterator[Tensor]],
        steps: int,
        rate: float,
        lr_multipliers: Mapping[str, float] | None = None,
    ) -> None:
        rate *= FURTHER_LR_MULTIPLIER if self.further else 1
        settings = TrainingSettings(learning_rate=rate, weight_decay=0.05, gradient_clip=10)
        self.place(module)
        trainer = Trainer(module, settings, Compute(device=str(self.device)), lr_multipliers)
        trainer.fit_steps(losses, steps, Resume.of(self.folder / f"{name}.pt", self.recipe), name)
