"""Fitting the number reader on rendered torsos and real numbers, blurred as in video."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.utils.data import default_collate

from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.corpus.number_crops import NumberCrop
from courtside.perception.detector.training.augment import picture_probabilities
from courtside.perception.detector.training.run import Run, training_run
from courtside.perception.numbers.network import NumberNetwork
from courtside.perception.numbers.reader import NO_DIGIT, SIDE, STRIDE
from courtside.simulation.shirts import SIDE as TORSO_PIXELS
from courtside.simulation.shirts import Torso, render_torso
from courtside.weights.catalog import SHIPPED_NUMBER_READER

WHOLE_CROPS, TILED_CROPS = 22, 18
"""In a batch. Digits are slow to learn, so many crops are tiled from four close views of them."""
MAX_TORSOS, LEARNING_RATE, BACKDROP_HEIGHT = 60_000, 5e-3, 400
REAL_SHARE = 0.5
"""Of the close views, where there are real crops."""
CENTRE_CELLS, READING_CELLS, OFF_CENTRE_WEIGHT = 1.1, 2.3, 0.2
"""From a number's centre: the cells that mark it, and those that must still read all of it."""
Example = tuple[np.ndarray, np.ndarray, np.ndarray]
"""A picture, each cell's distance from its number's centre, and each cell's two digits."""


def train_number_reader(
    pictures: Sequence[LabelledPicture],
    output: Path,
    steps: int,
    device: str,
    seed: int,
    *,
    further: bool = False,
    crops: Sequence[NumberCrop] = (),
) -> None:
    """The pictures are only backgrounds."""
    start = SHIPPED_NUMBER_READER if further else None
    data = {"pictures": len(pictures), "crops": len(crops)}
    with training_run("numbers", output, data, steps, device, seed, start, further=further) as run:
        run.weights.put({"numbers": _fit(pictures, crops, run)})


def _fit(
    pictures: Sequence[LabelledPicture], real: Sequence[NumberCrop], run: Run
) -> NumberNetwork:
    backdrops = [
        cv2.resize(p.read(), (round(BACKDROP_HEIGHT * p.aspect), BACKDROP_HEIGHT)) for p in pictures
    ]
    network = run.start("numbers", NumberNetwork())
    # A few stars have most of the crops, and a blur must not come to be read as theirs.
    chances = picture_probabilities([crop.number for crop in real], evenness=0.7)

    @cache
    def torso(number: int) -> Torso:
        rng = np.random.default_rng([run.seed, 0, number])
        backdrop, side = backdrops[rng.integers(len(backdrops))], rng.integers(30, 70)
        top, left = rng.integers(np.array(backdrop.shape[:2]) - side)
        return render_torso(backdrop[top : top + side, left : left + side], rng)

    def batch(step: int) -> list[Example]:
        rng, first = np.random.default_rng([run.seed, 1, step]), step * WHOLE_CROPS
        crops = [filmed(torso((first + n) % MAX_TORSOS), SIDE, rng) for n in range(WHOLE_CROPS)]
        rendered = (torso(int(rng.integers(min(first + 1000, MAX_TORSOS)))) for _ in count())
        known = (
            as_torso(real[rng.choice(len(real), p=chances)], rng)
            if real and rng.random() < REAL_SHARE
            else next(rendered)
            for _ in count()
        )
        tiles = (filmed(each, SIDE // 2, rng) for each in known if each.number)
        return crops + [_tiled(list(islice(tiles, 4))) for _ in range(TILED_CROPS)]

    def losses(start: int) -> Iterator[Tensor]:
        for step in count(start):
            crops, apart, digits = (part.to(run.device) for part in default_collate(batch(step)))
            heat = (apart < CENTRE_CELLS).float()
            weights = heat.maximum(OFF_CENTRE_WEIGHT * (apart < READING_CELLS))
            with run.autocast():
                cells = network(crops)[0].float()
            logits = cells[:, 1:].unflatten(1, (2, -1)).transpose(1, 2)
            wrong = cross_entropy(logits, digits.permute(0, 3, 1, 2), reduction="none").sum(1)
            centres = binary_cross_entropy_with_logits(cells[:WHOLE_CROPS, 0], heat[:WHOLE_CROPS])
            yield (wrong * weights).sum() / weights.sum() + 10 * centres

    run.fit("numbers", network, losses, run.steps, LEARNING_RATE)
    return network


def as_torso(crop: NumberCrop, rng: np.random.Generator) -> Torso:
    """On plain cloth, at a rendered number's size, and in other colours: the kits are few."""
    pixels = crop.pixels[..., rng.permutation(3)] if rng.random() < 0.6 else crop.pixels
    pixels = 255 - pixels if rng.random() < 0.3 else pixels
    height, width = pixels.shape[:2]
    scale = min(rng.uniform(22, 42) / height, 46 / width)
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 5), scale)[:, :2]
    turn = turn * [rng.uniform(0.85, 1.25), 1]
    matrix = np.column_stack([turn, TORSO_PIXELS / 2 - turn @ [width / 2, height / 2]])
    cloth = np.median(np.vstack([*pixels[[0, -1]], *pixels.swapaxes(0, 1)[[0, -1]]]), 0)
    picture = cv2.warpAffine(pixels, matrix, (TORSO_PIXELS,) * 2, borderValue=cloth.tolist())
    return Torso(picture, crop.number, np.full(2, 0.5))


def _tiled(tiles: Sequence[Example]) -> Example:
    picture, apart, digits = (
        np.vstack([np.hstack(part[:2]), np.hstack(part[2:])]) for part in zip(*tiles, strict=True)
    )
    return picture, apart, digits


def filmed(torso: Torso, side: int, rng: np.random.Generator) -> Example:
    """All of the torso, or with a smaller `side` only what is round its number."""
    size, cells = len(torso.picture) * side // SIDE, side // STRIDE
    centre = torso.centre * len(torso.picture)
    shift = rng.uniform(-5, 5, 2) + (size / 2 - centre) * (side < SIDE)
    moved = np.column_stack([np.eye(2), shift])
    picture = cv2.warpAffine(torso.picture, moved, (size, size), borderMode=cv2.BORDER_REFLECT)
    if rng.random() < 0.25:
        picture = cv2.blur(picture, (int(rng.choice([3, 3, 5])), int(rng.choice([1, 1, 3]))))
    pixels = int(rng.triangular(28, 42, 80) * side / SIDE)
    blurred = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 1.2))
    small = cv2.resize(blurred, (pixels, pixels), interpolation=cv2.INTER_AREA)
    small = cv2.convertScaleAbs(small, None, rng.uniform(0.75, 1.15), rng.uniform(0, 25))
    packed = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 98))])[1]
    method = cv2.INTER_AREA if pixels > side else cv2.INTER_CUBIC
    picture = cv2.resize(
        np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR)), (side, side), interpolation=method
    )
    x, y = np.arange(cells) + 0.5 - (centre + shift)[:, None] / size * cells
    apart = np.hypot(x, y[:, None]) + (np.inf if torso.number is None else 0)
    digits = np.tile([NO_DIGIT, *map(int, torso.number or "0")][-2:], (cells, cells, 1))
    return picture, apart.astype(np.float32), digits
