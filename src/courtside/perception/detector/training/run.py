"""What the fits of the networks that look at pictures share."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.devices import half_precision, torch_device
from courtside.errors import CourtsideError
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
    batch: int = 4
    """Crops in each step that trains the backbone."""
    workers: int = 0
    """Processes that prepare those crops ahead of their step."""
    paper: bool = False
    """Whether the segmenter is trained as in section 3.5 of Yu et al."""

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
        self.trainer(module, settings, lr_multipliers).fit_steps(
            losses, steps, self.resume(name), name
        )

    def trainer(
        self,
        module: nn.Module,
        settings: TrainingSettings,
        lr_multipliers: Mapping[str, float] | None = None,
    ) -> Trainer:
        self.place(module)
        return Trainer(module, settings, Compute(device=str(self.device)), lr_multipliers)

    def resume(self, name: str) -> Resume:
        return Resume.of(self.folder / f"{name}.pt", self.recipe)


@contextmanager
def training_run(
    part: str,
    output: Path,
    data: Mapping[str, object],
    steps: int,
    device: str,
    seed: int,
    start: Path | None,
    *,
    further: bool,
) -> Iterator[Run]:
    """For a file with one `part`. What the block puts in the run's weights is saved to `output`."""
    weights = CourtWeights.read(start) if start else CourtWeights(output, {}, {})
    record = {"seed": seed, "steps": steps, **data, "after": weights.training.get(part)}
    earlier = dict(weights.tensors)
    with resume_folder(output) as folder:
        torch.manual_seed(seed)
        yield Run(folder, str(record), torch_device(device), seed, steps, weights, further)
        trained = {key: new for key, new in weights.tensors.items() if new is not earlier.get(key)}
        CourtWeights(output, trained, {part: record}).write(output)


@contextmanager
def resume_folder(output: Path) -> Iterator[Path]:
    """It stays unless the block ends well."""
    yield (folder := output.with_suffix(".resume"))
    shutil.rmtree(folder)


def labels_hash(pictures: Sequence[LabelledPicture]) -> str:
    """For the record of a run, which needs some pictures."""
    if not pictures:
        raise CourtsideError("No pictures are left to train on.")
    labels = b"".join(p.boxes_xyxy.tobytes() + p.kinds.tobytes() for p in pictures)
    return hashlib.sha256(labels).hexdigest()
