"""The one training loop: batches, validation, the best weights, resuming and mixed precision."""

import hashlib
import logging
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm, trange

from courtside.devices import half_precision, torch_device
from courtside.errors import CourtsideError
from courtside.files import atomic
from courtside.settings.models import TrainingSettings
from courtside.settings.section import Compute

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Data:
    """`collate` makes a batch, which has `.to(device)`. A model maps one to its named losses."""

    train: Dataset
    validation: Dataset | None
    collate: Callable[[list[Any]], Any]


@dataclass(frozen=True)
class Resume:
    """Where an unfinished run is kept. It is taken up only by a run with the same `key`."""

    path: Path
    key: str

    @classmethod
    def of(cls, path: Path, *run: object) -> "Resume":
        """Keyed by all that decides the run: its data and its settings."""
        return cls(path, hashlib.sha256(repr(run).encode()).hexdigest())


class Trainer:
    def __init__(
        self,
        model: nn.Module,
        settings: TrainingSettings,
        compute: Compute,
        haste: Mapping[str, float] | None = None,
    ) -> None:
        """`haste` multiplies the learning rate of the model's parts with these names."""
        self.device = torch_device(compute.device)
        self.model, self.settings = model.to(self.device), settings
        mixed = self.device.type == "cuda" and compute.precision != "fp32"
        self.half = half_precision(self.device) if mixed else None
        # Even under bf16, cuDNN runs LSTMs in fp16, whose small gradients vanish unless scaled.
        self.scaler = torch.GradScaler(self.device.type, enabled=self.half is not None)
        groups: dict[float, list[nn.Parameter]] = defaultdict(list)
        for name, parameter in model.named_parameters():
            groups[(haste or {}).get(name.split(".")[0], 1.0)].append(parameter)
        self.optimizer = torch.optim.AdamW(
            [{"params": own, "haste": factor} for factor, own in groups.items()],
            settings.learning_rate,
            weight_decay=settings.weight_decay,
            fused=True,
        )
        self.curves: list[dict[str, float]] = []
        self.best: dict[str, Any] = {"loss": math.inf}

    def fit(self, data: Data, resume: Resume, seed: int, name: str | None = None) -> int:
        """Leave the model with the weights of its best epoch, and return that epoch, from 1.

        Without validation videos, the last epoch counts as the best.
        """
        self._restore(resume)
        done, epochs = len(self.curves), self.settings.epochs
        progress = trange(
            done, epochs, desc=name, initial=done, total=epochs, unit="epoch", mininterval=2
        )
        for epoch in progress:
            # Order, augmentation and dropout follow from this alone, so a resumed run is exact.
            torch.manual_seed(seed * 1_000_003 + epoch)
            row = {"epoch": epoch + 1, "learning_rate": self._set_learning_rate(epoch)}
            row |= self._run("train", self._batches(data.train, data, shuffle=True))
            if data.validation:
                row |= self._run("validation", self._batches(data.validation, data, shuffle=False))
            loss = row.get("validation_loss", row["train_loss"])
            if not math.isfinite(loss):
                raise CourtsideError(
                    f"The loss became {loss} in epoch {epoch + 1}. Lower training.learning_rate."
                )
            if loss < self.best["loss"] or not data.validation:
                self.best = {"loss": loss, "epoch": epoch + 1}
                state = self.model.state_dict()
                self.best["weights"] = {k: v.to("cpu", copy=True) for k, v in state.items()}
            self.curves.append(row)
            self._save(resume)
            losses = {k: f"{v:.3f}" for k, v in row.items() if k.endswith("_loss")}
            progress.set_postfix(losses, refresh=False)
        # Together these are three times the model, and saving it needs room too.
        self.optimizer.state.clear()
        self.model.load_state_dict(self.best.pop("weights"))
        self.model.eval()
        return self.best["epoch"]

    def _batches(self, examples: Dataset, data: Data, *, shuffle: bool) -> Iterable[Any]:
        batches = DataLoader(examples, self.settings.batch_size, shuffle, collate_fn=data.collate)
        steps = min(self.settings.steps or len(batches), len(batches))
        # It appears only in an epoch that is long enough to wonder about.
        return tqdm(
            islice(batches, steps), total=steps, unit="step", leave=False, delay=20, mininterval=10
        )

    def _set_learning_rate(self, epoch: int) -> float:
        rate = self.settings.learning_rate
        if self.settings.schedule == "cosine":
            rate *= (1 + math.cos(math.pi * epoch / self.settings.epochs)) / 2
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group["haste"]
        return rate

    def _run(self, split: str, batches: Iterable[Any]) -> dict[str, float]:
        """One pass. Returns the mean of each loss over the batches."""
        learning = split == "train"
        self.model.train(learning)
        sums: Counter[str] = Counter()
        count = 0
        for batch in batches:
            autocast = torch.autocast(self.device.type, self.half, enabled=self.half is not None)
            with torch.set_grad_enabled(learning), autocast:
                losses = self.model(batch.to(self.device))
                losses["loss"] = sum(losses.values())
            # A batch in which nothing happens may have nothing to teach.
            if losses["loss"].requires_grad:
                self._step(losses["loss"])
            sums.update({name: value.item() for name, value in losses.items()})
            count += 1
        return {f"{split}_{name}": total / count for name, total in sums.items()}

    def _step(self, loss: torch.Tensor) -> None:
        self.scaler.scale(loss).backward()
        if self.settings.gradient_clip:
            self.scaler.unscale_(self.optimizer)
            nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.gradient_clip)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.optimizer.zero_grad()

    def _parts(self) -> dict[str, Any]:
        return {"model": self.model, "optimizer": self.optimizer, "scaler": self.scaler}

    def _save(self, resume: Resume) -> None:
        state = {name: part.state_dict() for name, part in self._parts().items()}
        with atomic(resume.path) as partial:
            torch.save(
                {"key": resume.key, "curves": self.curves, "best": self.best, **state}, partial
            )

    def _restore(self, resume: Resume) -> None:
        if not resume.path.exists():
            return
        state = torch.load(resume.path, "cpu", weights_only=True)
        if state["key"] != resume.key:
            log.info("%s is from a run with other data or settings. Starting afresh.", resume.path)
            return
        for name, part in self._parts().items():
            # A run that did not scale its loss, as on a CPU, has no scaler to restore.
            if state[name]:
                part.load_state_dict(state[name])
        self.curves, self.best = state["curves"], state["best"]
        log.info("Resuming after epoch %d.", len(self.curves))
