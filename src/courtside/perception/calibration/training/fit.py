"""Fitting the line finder, from ImageNet's MobileNetV4."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.utils.data import default_collate

from courtside.corpus.court_frames import CourtFrame
from courtside.errors import CourtsideError
from courtside.perception.calibration.network import LineNetwork
from courtside.perception.calibration.training.views import ViewSampler
from courtside.perception.detector.training.run import Run, training_run
from courtside.weights.catalog import SHIPPED_LINE_FINDER, hub

BATCH, LEARNING_RATE = 6, 2.5e-3


def train_line_finder(
    frames: Sequence[CourtFrame],
    output: Path,
    steps: int,
    device: str,
    seed: int,
    *,
    further: bool = False,
) -> None:
    """Afresh, or `further` from the shipped line finder."""
    if not (frames := [frame for frame in frames if not frame.only_to_measure]):
        raise CourtsideError("There is no frame to train on: all have the `use` measure.")
    labels = hashlib.sha256(b"".join(frame.homography.tobytes() for frame in frames)).hexdigest()
    data = {"labels": labels, "groups": sorted({frame.group for frame in frames})}
    start = SHIPPED_LINE_FINDER if further else None
    with training_run("lines", output, data, steps, device, seed, start, further=further) as run:
        run.weights.put({"lines": _fit(ViewSampler(frames), run)})


def _fit(sampler: ViewSampler, run: Run) -> LineNetwork:
    hub()  # Switches its telemetry off before timm downloads.
    network = run.start("lines", LineNetwork(pretrained=not run.further))

    def losses(start: int) -> Iterator[Tensor]:
        for step in count(start):
            rng = np.random.default_rng([run.seed, step])
            batch = default_collate([sampler.sample(rng) for _ in range(BATCH)])
            pictures, places, lines = (part.to(run.device) for part in batch)
            with run.autocast():
                outputs = network(pictures)
            yield _place_loss(outputs[0].float(), places) + _line_loss(outputs[1].float(), lines)

    run.fit("lines", network, losses, run.steps, LEARNING_RATE, {"stem": 0.3, "blocks": 0.4})
    return network


def _place_loss(output: Tensor, wanted: Tensor) -> Tensor:
    on_court = wanted[:, 2:]
    error = ((output[:, :2] - wanted[:, :2]).abs() * on_court).sum() / on_court.sum().clamp(min=1)
    return 2 * error + 0.5 * binary_cross_entropy_with_logits(output[:, 2:], on_court)


def _line_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    """Dice weighs a short line as much as a long one, and cross entropy keeps it a probability."""
    heat, cells = logits.sigmoid(), (0, 2, 3)
    dice = (2 * (heat * wanted).sum(cells) + 1) / ((heat**2 + wanted**2).sum(cells) + 1)
    return 1 - dice.mean() + 15 * binary_cross_entropy_with_logits(logits, wanted)
