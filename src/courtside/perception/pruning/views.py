"""Batches to distil on. A crop costs more to make than a GPU takes for it, so it is shown often."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample
from torch.utils.data import DataLoader

from courtside.perception.detector.training.run import Run

Draw = Callable[[np.random.Generator], np.ndarray]

VIEWS_OF_A_CROP, RING_STEPS = 8, 64
MAX_ZOOM, MAX_STRETCH, MAX_SHIFT, TILT_RADIANS = 1.25, 1.1, 0.1, 0.04
MAX_GAIN, MAX_TINT = 1.2, 1.06


def crops(draw: Draw, count: int, *seed: int) -> Tensor:
    rng = np.random.default_rng(seed)
    return torch.from_numpy(np.stack([draw(rng) for _ in range(count)]))


def varied_batches(draw: Draw, run: Run, start: int) -> Iterator[Tensor]:
    """Those of the steps from `start` on. Each is drawn from a ring of the latest crops."""
    fresh, first = math.ceil(run.batch / VIEWS_OF_A_CROP), max(start - RING_STEPS, 0)
    made: DataLoader = DataLoader(
        range(first, run.steps),  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=partial(crops, draw, fresh, run.seed, 1),
        num_workers=run.workers,
    )
    ring = deque[Tensor](maxlen=fresh * RING_STEPS)
    for step, new in enumerate(made, first):
        ring.extend(new.to(run.device))
        if step >= start:
            rng = np.random.default_rng([run.seed, 2, step])
            drawn = [ring[index] for index in rng.integers(len(ring), size=run.batch)]
            yield varied(torch.stack(drawn), rng)


def varied(pictures: Tensor, rng: np.random.Generator) -> Tensor:
    """(batch, height, width, 3) levels, each mirrored or not, moved a little, and lit anew."""
    count, height, width, _ = pictures.shape

    def factors(most: float, columns: int) -> np.ndarray:
        return most ** rng.uniform(-1, 1, (count, columns))

    matrices = np.zeros((count, 2, 3))
    matrices[:, [0, 1], [0, 1]] = factors(MAX_ZOOM, 1) * factors(MAX_STRETCH, 2)
    tilts = rng.normal(0, TILT_RADIANS, (count, 1))
    matrices[:, [0, 1], [1, 0]] = tilts * [-height / width, width / height]
    matrices[..., 2] = rng.uniform(-MAX_SHIFT, MAX_SHIFT, (count, 2))
    matrices[:, 0] *= rng.choice([-1, 1], (count, 1))
    levels = pictures.permute(0, 3, 1, 2).float()
    grid = affine_grid(levels.new_tensor(matrices), list(levels.shape), align_corners=False)
    # Bilinear sampling would blur every view, and real pictures are sharp.
    moved = grid_sample(levels, grid, "bicubic", "reflection", align_corners=False)
    gains = levels.new_tensor(factors(MAX_GAIN, 1) * factors(MAX_TINT, 3))
    return (moved.permute(0, 2, 3, 1) * gains[:, None, None]).clamp(0, 255).contiguous()
