"""What pruning must know of the court detector and of the rim finder."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.network import CourtNetwork
from courtside.perception.detector.training.sampler import CropSampler
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.hoop.rim_network import RimNetwork
from courtside.perception.hoop.training.rim_collages import CollageSampler
from courtside.perception.pruning.views import Draw

Outputs = Sequence[Tensor]

COURT_HEAT_SCALES, MAP_SCALE = (1, 1, 0.3, 1), 0.15
"""Other networks find the ball."""
COURT_BOX_SCALES = (0.3, 0.15, 2, 2), (0, 0, 0, 0), (0.5, 0.5, 1, 1)
RING_SCALES = 0.5, 0.5, 2
"""A shift is in cells, and matters less the larger its box is. A size is a logarithm."""


class Subject(NamedTuple):
    network: Callable[[CourtWeights], CourtNetwork | RimNetwork]
    crops: Callable[[Sequence[LabelledPicture]], Draw]
    readers: Callable[[Any], list[list[nn.Conv2d]]]
    """Of a network: its heads' convolutions on each of the backbone's layers."""
    scaled: Callable[[Outputs, Tensor], Tensor]
    """Outputs, and the true heat maps -> maps in which like errors do like harm."""
    heads: Callable[[Any], dict[str, nn.Module]]
    """By their names in the file."""


def _court_crops(pictures: Sequence[LabelledPicture]) -> Draw:
    return partial(_court_crop, CropSampler(pictures, []))


def _court_crop(sampler: CropSampler, rng: np.random.Generator) -> np.ndarray:
    return sampler.sample(rng).pixels


def _court_readers(network: Any) -> list[list[nn.Conv2d]]:
    head, fine = network.head, network.segmenter.from_fine[0]
    return [[head.from4[0], fine], [head.from8[0]], [head.from16[0]], [head.at32[0][0]]]


def _court_scaled(outputs: Outputs, truth: Tensor) -> Tensor:
    (heat, offsets, classes), (players, referees, balls, rims) = outputs, truth.split(1, 1)
    boxes = zip(offsets.split(4, 1), (players + referees, balls, rims), strict=True)
    maps = [_times(_root(heat), COURT_HEAT_SCALES), MAP_SCALE * _root(classes)]
    for (box, presence), scales in zip(boxes, COURT_BOX_SCALES, strict=True):
        maps.append(_times(box * presence, scales))
    return torch.cat(maps, 1)


def _rim_crops(pictures: Sequence[LabelledPicture]) -> Draw:
    return partial(_rim_crop, CollageSampler(pictures))


def _rim_crop(sampler: CollageSampler, rng: np.random.Generator) -> np.ndarray:
    return sampler.sample(rng)[0]


def _rim_readers(network: Any) -> list[list[nn.Conv2d]]:
    return [[], [network.head.from8[0]], [network.head.at16[0][0]]]


def _rim_scaled(outputs: Outputs, truth: Tensor) -> Tensor:
    heat, offsets = outputs
    return torch.cat([_root(heat)[:, None], _times(offsets * truth[:, None], RING_SCALES)], 1)


def _root(probabilities: Tensor) -> Tensor:
    """For Hellinger's distance."""
    return (probabilities + 1e-3).sqrt()


def _times(maps: Tensor, scales: Sequence[float]) -> Tensor:
    return maps * maps.new_tensor(scales)[:, None, None]


SUBJECTS = {
    "boxes": Subject(
        CourtNetwork,
        _court_crops,
        _court_readers,
        _court_scaled,
        lambda network: {"boxes": network.head, "map": network.segmenter},
    ),
    "rims": Subject(
        RimNetwork, _rim_crops, _rim_readers, _rim_scaled, lambda network: {"rims": network.head}
    ),
}
"""By the part that a file's record of training names."""
