"""Fitting the rim finder, from the court detector's backbone."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import numpy as np
from torch import Tensor, nn
from torch.utils.data import default_collate

from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.grid import STRIDE
from courtside.perception.detector.trained_backbone import load_backbone, stored_part
from courtside.perception.detector.training.loss import focal_loss
from courtside.perception.detector.training.run import Run, labels_hash, training_run
from courtside.perception.hoop.rim_finder import TYPICAL_RIM_PIXELS
from courtside.perception.hoop.rim_network import LAYERS, RimHead
from courtside.perception.hoop.training.rim_collages import SIDE, CollageSampler
from courtside.weights.catalog import SHIPPED_COURT_HEAD, SHIPPED_RIM_FINDER


def train_rim_finder(
    pictures: Sequence[LabelledPicture],
    output: Path,
    steps: int,
    device: str,
    seed: int,
    *,
    further: bool = False,
) -> None:
    """Afresh, or `further` from the shipped rim finder."""
    data = {"labels": labels_hash(pictures), "pictures": len(pictures)}
    start = SHIPPED_RIM_FINDER if further else SHIPPED_COURT_HEAD
    with training_run("rims", output, data, steps, device, seed, start, further=further) as run:
        run.weights.put(_fit(pictures, run))


def _fit(pictures: Sequence[LabelledPicture], run: Run) -> dict[str, nn.Module]:
    backbone, sampler = load_backbone(run.weights, LAYERS), CollageSampler(pictures)
    head = run.start("rims", RimHead(backbone.channels))
    run.place(backbone)

    def losses(start: int) -> Iterator[Tensor]:
        # A batch is too small to estimate the backbone's statistics from.
        backbone.eval()
        for step in count(start):
            rng = np.random.default_rng([run.seed, step])
            collages = (sampler.sample(rng) for _ in range(run.batch))
            batch = default_collate([(pixels, *ring_targets(rings)) for pixels, rings in collages])
            pixels, heat, wanted, weight = (part.to(run.device) for part in batch)
            with run.autocast():
                logits, offsets = head(backbone(pixels))
            total = focal_loss(logits.float(), heat).sum()
            total += ((offsets.float() - wanted).abs() * weight).sum()
            yield total / (heat == 1).sum().clamp(min=1)

    trained = nn.ModuleDict({"middle": backbone.middle.requires_grad_(), "head": head})
    run.fit("rims", trained, losses, run.steps, 1.5e-3, lr_multipliers={"middle": 2})
    return stored_part(backbone) | {"rims": head}


def ring_targets(rings: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(N, 3) rings -> the heat map, each cell's (3, rows, columns) offsets, and their weights."""
    cells = np.mgrid[: SIDE // STRIDE, : SIDE // STRIDE][::-1]
    heat = np.zeros(cells.shape[1:], np.float32)
    offsets, weight = np.zeros((2, 3, *heat.shape), np.float32)
    for x, y, width in rings:
        centre, sigma = np.array([x, y])[:, None, None] / STRIDE, max(0.18 * width / STRIDE, 0.6)
        bump = np.exp(-((cells - centre // 1) ** 2).sum(0) / (2 * sigma**2))
        nearest = (bump > 0.2) & (bump > heat)
        offsets[:2, nearest] = (centre - cells - 0.5)[:, nearest]
        offsets[2, nearest] = np.log(width / TYPICAL_RIM_PIXELS)
        # An error counts by the ring's width, not by the cell's.
        scales = np.array([2 * STRIDE / width, 2 * STRIDE / width, 2])[:, None]
        weight[:, nearest] = scales * bump[nearest] / bump[bump > 0.2].sum()
        np.maximum(heat, bump, out=heat)
    return heat, offsets, weight
