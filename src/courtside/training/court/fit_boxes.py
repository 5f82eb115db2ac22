"""Fitting the head for boxes on a frozen backbone.

The backbone costs more than the head, so each step runs it on a few fresh crops only, and draws the
batch from a ring of recent ones.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn

from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.backbone import Backbone
from courtside.perception.court.grid import STRIDE
from courtside.perception.court.head import CourtHead
from courtside.training.court.augment import CROP_HEIGHT, CROP_WIDTH, CropSampler
from courtside.training.court.loss import Targets, head_loss, make_targets
from courtside.training.court.optimise import Run, optimise
from courtside.weights.catalog import RESNET18

BATCH, FRESH_PER_STEP, RING = 8, 2, 400


def fit_boxes(pictures: Sequence[LabelledPicture], run: Run, steps: int) -> dict[str, nn.Module]:
    torch.manual_seed(run.seed)
    backbone, head = Backbone(RESNET18.fetch()), run.start("boxes", CourtHead())
    sampler = CropSampler(pictures)
    run.place(backbone)

    def example(number: int) -> tuple[list[Tensor], Targets]:
        crop = sampler.sample(np.random.default_rng([run.seed, 0, number]))
        with run.autocast():
            maps = backbone(torch.from_numpy(crop.pixels)[None].to(run.device))
        grid = CROP_HEIGHT // STRIDE, CROP_WIDTH // STRIDE
        return maps, make_targets(crop.boxes_xyxy, crop.kinds, *grid)

    def losses(start: int) -> Iterator[Tensor]:
        made = BATCH + start * FRESH_PER_STEP
        ring = deque(map(example, range(max(made - RING, 0), made)), RING)
        for step in count(start):
            ring.extend(example(BATCH + step * FRESH_PER_STEP + n) for n in range(FRESH_PER_STEP))
            rng = np.random.default_rng([run.seed, 1, step])
            drawn = rng.choice(len(ring), BATCH, replace=False)
            maps, targets = zip(*(ring[index] for index in drawn), strict=True)
            with run.autocast():
                logits, offsets = head([torch.cat(level) for level in zip(*maps, strict=True)])
            parts = (torch.stack(part).to(run.device) for part in zip(*targets, strict=True))
            yield head_loss(logits, offsets, Targets(*parts))

    optimise("boxes", head, losses, run, steps=steps, rate=3e-3)
    return {"boxes": head}
