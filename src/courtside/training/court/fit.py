"""Fitting the court head on a frozen backbone.

The backbone costs more than the head, so each step runs it on a few fresh crops only, and draws the
batch from a ring of recent ones.
"""

import hashlib
import math
from collections import deque
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

from courtside.corpus.boxes import LabelledPicture
from courtside.devices import half_precision, torch_device
from courtside.errors import CourtsideError
from courtside.files import atomic
from courtside.perception.backbone import Backbone
from courtside.perception.court.grid import STRIDE
from courtside.perception.court.head import CourtHead
from courtside.training.court.augment import CROP_HEIGHT, CROP_WIDTH, CropSampler
from courtside.training.court.loss import Targets, head_loss, make_targets
from courtside.weights.catalog import RESNET18

BATCH, FRESH_PER_STEP, RING = 8, 2, 400
LEARNING_RATE, WARM_UP = 3e-3, 100
SAVE_EVERY = 250


def fit_head(
    pictures: Sequence[LabelledPicture], output: Path, *, steps: int, device: str, seed: int
) -> None:
    if not pictures:
        raise CourtsideError("No pictures are left to train on.")
    place = torch_device(device)
    # float16 would need loss scaling, which this small head is not worth.
    in_bf16 = half_precision(place) == torch.bfloat16
    autocast = torch.autocast(place.type, torch.bfloat16, enabled=in_bf16)
    torch.manual_seed(seed)
    backbone = Backbone(RESNET18.fetch()).to(place, memory_format=torch.channels_last)  # type: ignore[call-overload]
    head = CourtHead().to(place, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = torch.optim.AdamW(head.parameters(), LEARNING_RATE, weight_decay=0.05)
    sampler = CropSampler(pictures)

    def example(number: int) -> tuple[list[Tensor], Targets]:
        crop = sampler.sample(np.random.default_rng([seed, 0, number]))
        with autocast:
            maps = backbone(torch.from_numpy(crop.pixels)[None].to(place))
        grid = CROP_HEIGHT // STRIDE, CROP_WIDTH // STRIDE
        return maps, make_targets(crop.boxes_xyxy, crop.kinds, *grid)

    labels = b"".join(p.boxes_xyxy.tobytes() + p.kinds.tobytes() for p in pictures)
    run = {"steps": str(steps), "seed": str(seed), "labels": hashlib.sha256(labels).hexdigest()}
    resume, start = output.with_suffix(".resume"), 0
    if resume.exists() and (saved := torch.load(resume, place, weights_only=True))["run"] == run:
        head.load_state_dict(saved["head"])
        optimizer.load_state_dict(saved["optimizer"])
        start = saved["step"]

    made = BATCH + start * FRESH_PER_STEP
    ring = deque(map(example, range(max(made - RING, 0), made)), RING)
    progress = trange(start, steps, initial=start, total=steps, unit="step", mininterval=5)
    for step in progress:
        ring.extend(example(BATCH + step * FRESH_PER_STEP + n) for n in range(FRESH_PER_STEP))
        drawn = np.random.default_rng([seed, 1, step]).choice(len(ring), BATCH, replace=False)
        maps, targets = zip(*(ring[index] for index in drawn), strict=True)
        with autocast:
            logits, offsets = head([torch.cat(level) for level in zip(*maps, strict=True)])
        batch = Targets(*(torch.stack(part).to(place) for part in zip(*targets, strict=True)))
        loss = head_loss(logits, offsets, batch)

        decay = (1 + math.cos(math.pi * step / steps)) / 2
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(1, (step + 1) / WARM_UP) * decay
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(head.parameters(), 10)
        optimizer.step()
        progress.set_postfix(loss=f"{loss.item():.2f}", refresh=False)
        if (step + 1) % SAVE_EVERY == 0:
            state = {"head": head.state_dict(), "optimizer": optimizer.state_dict()}
            with atomic(resume) as partial:
                torch.save({"run": run, "step": step + 1, **state}, partial)

    head.save(output, run | {"groups": " ".join(sorted({p.group for p in pictures}))})
    resume.unlink(missing_ok=True)
