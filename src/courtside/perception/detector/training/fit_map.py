"""Fitting the four-class segmenter on derived masks, with the backbone and the box head frozen."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from courtside.cache.labels import MapClass
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.grid import STRIDE
from courtside.perception.detector.network import CourtHead, MapInputs, Segmenter
from courtside.perception.detector.trained_backbone import load_backbone
from courtside.perception.detector.training.augment import degrade, picture_probabilities, recolour
from courtside.perception.detector.training.map_loss import EITHER_TEAM, TEAMS, UNKNOWN, map_loss
from courtside.perception.detector.training.masks import Silhouettes, derive_mask
from courtside.perception.detector.training.run import Run
from courtside.perception.detector.training.sampler import CLOSE_HEIGHT, player_height
from courtside.perception.detector.training.stills import (
    Still,
    load_still,
    simulated_moment,
    simulated_still,
)
from courtside.perception.features.backbone import Backbone
from courtside.settings.models import TrainingSettings
from courtside.simulation.render import render_classes

WIDTH, HEIGHT = 704, 384
BATCH = 4
STEPS_PER_PICTURE, MAX_PICTURES = 3, 1000
"""A picture's features cost far more than a step, so they are made once and kept (4 MB each)."""

PAPER_BATCH, PAPER_EPOCHS, PAPER_INIT_STD = 8, 100, 0.05
PAPER_TRAINING = TrainingSettings(
    optimizer="sgd", learning_rate=0.0016, schedule="linear", weight_decay=5e-4, gradient_clip=None
)

SIMULATED_EVERY = 6
MIN_COVER = 0.3
"""A cell is foreground if this much of it is, which keeps thin limbs."""


def paper_steps(pictures: int) -> int:
    return PAPER_EPOCHS * math.ceil(min(pictures, MAX_PICTURES) / PAPER_BATCH)


def fit_map(pictures: Sequence[LabelledPicture], run: Run) -> dict[str, nn.Module]:
    backbone = load_backbone(run.weights)
    head = run.weights.load("boxes", CourtHead(backbone.channels))
    torch.manual_seed(run.seed)
    segmenter = run.start("map", Segmenter(backbone.channels))
    # A close picture shows too few players to tell two teams by.
    pictures = [p for p in pictures if player_height(p) <= CLOSE_HEIGHT] or pictures
    total = len(pictures) if run.paper else math.ceil(run.steps / STEPS_PER_PICTURE)
    total = min(total, MAX_PICTURES, run.steps * PAPER_BATCH)

    def losses(start: int) -> Iterator[Tensor]:
        bank = list(_examples(backbone, head, pictures, total, run))
        for step in count(start):
            inputs, labels = zip(*(bank[index] for index in _drawn(total, step, run)), strict=True)
            batch = MapInputs(*(torch.cat(part).float() for part in zip(*inputs, strict=True)))
            # In bf16 on a CPU, the gradient of a dilated convolution can be NaN.
            class_maps = segmenter(batch).softmax(1)
            yield torch.stack(list(map(map_loss, class_maps, labels))).mean()

    if run.paper:
        for layer in segmenter.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.normal_(layer.weight, std=PAPER_INIT_STD)
        trainer = run.trainer(segmenter, PAPER_TRAINING)
        trainer.fit_steps(losses, run.steps, run.resume("map"), "map", warm_up=0)
    else:
        run.fit("map", segmenter, losses, run.steps, rate=6e-3)
    return {"map": segmenter}


def _drawn(total: int, step: int, run: Run) -> np.ndarray:
    """A step's examples. In one of the paper's epochs, each comes once."""
    if not run.paper:
        return np.random.default_rng([run.seed, 7, step]).integers(total, size=BATCH)
    epoch, place = divmod(step, math.ceil(total / PAPER_BATCH))
    order = np.random.default_rng([run.seed, 7, epoch]).permutation(total)
    return order[place * PAPER_BATCH :][:PAPER_BATCH]


def _examples(
    backbone: Backbone, head: CourtHead, pictures: Sequence[LabelledPicture], total: int, run: Run
) -> Iterator[tuple[MapInputs, Tensor]]:
    silhouettes = Silhouettes()
    run.place(nn.ModuleList([backbone, head]))
    probabilities = picture_probabilities([picture.group for picture in pictures])
    for number in trange(total, desc="masks", mininterval=5):
        rng = np.random.default_rng([run.seed, 6, number])
        if number % SIMULATED_EVERY == SIMULATED_EVERY - 1:
            moment = simulated_moment(number)
            still, mask = simulated_still(*moment), render_classes(*moment)
        else:
            still = load_still(pictures[rng.choice(len(pictures), p=probabilities)])
            mask = derive_mask(still, silhouettes)
        pixels, mask = _vary(still, mask, rng)
        batch = torch.from_numpy(pixels)[None].to(run.device)
        with torch.no_grad(), run.autocast():
            maps = backbone(batch)
            inputs = MapInputs.of(batch, maps[0], head.cells(maps), head)
        labels = torch.from_numpy(cell_labels(mask)).to(run.device)
        yield MapInputs(*(part.half() for part in inputs)), labels


def _vary(
    still: Still, mask: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """New kits, exposure, scale and place. Team 0 is whichever is lighter afterwards."""
    if rng.random() < 0.7:
        still.boxes_xyxy = still.boxes_xyxy.clip(0)
        recolour(still, rng)
    scale = rng.uniform(0.55, 1.05) * np.array([rng.choice([-1, 1]), 1])
    middle = np.array(mask.shape[::-1]) * rng.uniform([0.4, 0.47], [0.6, 0.57])
    matrix = np.column_stack([np.diag(scale), np.array([WIDTH, HEIGHT]) / 2 - scale * middle])
    pixels = degrade(cv2.warpAffine(still.pixels, matrix, (WIDTH, HEIGHT)), rng)
    mask = cv2.warpAffine(mask, matrix, (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    first, second = (mask == team for team in TEAMS)
    if first.any() and second.any() and grey[first].mean() < grey[second].mean():
        mask[first], mask[second] = MapClass.TEAM_1, MapClass.TEAM_0
    return pixels, mask


def cell_labels(mask: np.ndarray) -> np.ndarray:
    """A mask of pixels -> the label of each cell of the head's grid."""
    rows, columns = np.array(mask.shape) // STRIDE
    cells = mask.reshape(rows, STRIDE, columns, STRIDE)
    shares = np.stack([(cells == label).mean((1, 3)) for label in range(UNKNOWN + 1)])
    foreground = shares[MapClass.TEAM_0 : EITHER_TEAM + 1]
    elsewhere = np.where(shares[UNKNOWN] > MIN_COVER, UNKNOWN, MapClass.BACKGROUND)
    covered = foreground.sum(0) > MIN_COVER
    return np.where(covered, MapClass.TEAM_0 + foreground.argmax(0), elsewhere)
