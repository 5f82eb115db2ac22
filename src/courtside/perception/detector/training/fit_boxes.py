"""Fitting the head for boxes: first on a frozen backbone, and then with its middle layers."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, default_collate

from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.grid import STRIDE
from courtside.perception.detector.network import CourtHead
from courtside.perception.detector.trained_backbone import load_backbone, stored_part
from courtside.perception.detector.training.augment import CROP_HEIGHT, CROP_WIDTH
from courtside.perception.detector.training.crowding import cut_out_people
from courtside.perception.detector.training.loss import Targets, head_loss, make_targets
from courtside.perception.detector.training.masks import Silhouettes
from courtside.perception.detector.training.run import Run
from courtside.perception.detector.training.sampler import CropSampler
from courtside.perception.features.backbone import Backbone
from courtside.weights.catalog import RESNET18

BATCH, NEW_CROPS_PER_STEP, RING_CROPS = 8, 2, 400
MAX_FROZEN_STEPS = 600
"""They only keep a new head's gradients from spoiling the backbone."""
GRID = CROP_HEIGHT // STRIDE, CROP_WIDTH // STRIDE


def fit_boxes(pictures: Sequence[LabelledPicture], run: Run) -> dict[str, nn.Module]:
    """A head that is trained further skips the steps on the frozen backbone."""
    torch.manual_seed(run.seed)
    silhouettes = Silhouettes()
    people = [person for picture in pictures for person in cut_out_people(picture, silhouettes)]
    backbone = load_backbone(run.weights) if run.further else Backbone(RESNET18.fetch())
    head, sampler = run.start("boxes", CourtHead(backbone.channels)), CropSampler(pictures, people)
    run.place(backbone)
    if not run.further:
        _fit_head(backbone, head, sampler, run)
    _fit_together(backbone, head, sampler, run)
    return stored_part(backbone) | {"boxes": head}


def _fit_head(backbone: Backbone, head: CourtHead, sampler: CropSampler, run: Run) -> None:
    """The backbone costs more than the head, so batches come from a ring of recent crops' maps."""

    def example(number: int) -> tuple[list[Tensor], Targets]:
        crop = sampler.sample(np.random.default_rng([run.seed, 0, number]))
        with run.autocast():
            maps = backbone(torch.from_numpy(crop.pixels)[None].to(run.device))
        return maps, make_targets(crop.boxes_xyxy, crop.kinds, *GRID)

    def losses(start: int) -> Iterator[Tensor]:
        made = BATCH + start * NEW_CROPS_PER_STEP
        ring = deque(map(example, range(max(made - RING_CROPS, 0), made)), RING_CROPS)
        for step in count(start):
            first = BATCH + step * NEW_CROPS_PER_STEP
            ring.extend(map(example, range(first, first + NEW_CROPS_PER_STEP)))
            rng = np.random.default_rng([run.seed, 1, step])
            drawn = rng.choice(len(ring), BATCH, replace=False)
            maps, targets = zip(*(ring[index] for index in drawn), strict=True)
            levels = [torch.cat(level) for level in zip(*maps, strict=True)]
            yield _loss(head, levels, default_collate(list(targets)), run)

    run.fit("boxes", head, losses, min(run.steps, MAX_FROZEN_STEPS), rate=3e-3)


def _fit_together(backbone: Backbone, head: CourtHead, sampler: CropSampler, run: Run) -> None:
    def losses(start: int) -> Iterator[Tensor]:
        # Four crops are too few to estimate the backbone's batch statistics from.
        backbone.eval()
        batches = DataLoader(
            range(start, run.steps),  # type: ignore[arg-type, var-annotated]
            batch_size=None,
            collate_fn=partial(_crops, sampler, run.seed, run.batch),
            num_workers=run.workers,
        )
        for pixels, targets in batches:
            with run.autocast():
                maps = backbone(pixels.to(run.device))
            yield _loss(head, maps, targets, run)

    trained = nn.ModuleDict({"middle": backbone.middle.requires_grad_(), "head": head})
    # The backbone's weights are about ten times as large as the head's.
    run.fit("boxes-and-middle", trained, losses, run.steps, 1e-3, lr_multipliers={"middle": 5})


def _crops(sampler: CropSampler, seed: int, size: int, step: int) -> tuple[Tensor, Targets]:
    rng = np.random.default_rng([seed, 8, step])
    crops = [sampler.sample(rng) for _ in range(size)]
    targets = [make_targets(crop.boxes_xyxy, crop.kinds, *GRID) for crop in crops]
    return torch.from_numpy(np.stack([crop.pixels for crop in crops])), default_collate(targets)


def _loss(head: CourtHead, maps: list[Tensor], targets: Targets, run: Run) -> Tensor:
    with run.autocast():
        logits, offsets = head(maps)
    return head_loss(logits, offsets, Targets(*(part.to(run.device) for part in targets)))
