"""From a picture to the numbers that a network was trained on."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor, nn

Rgb = tuple[float, ...]


@dataclass(frozen=True)
class CentreCrop:
    side: int
    resize: tuple[int, int] | int
    """Before the crop: a height and a width, or the shorter side with the aspect kept."""

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        if isinstance(self.resize, int):
            scale = self.resize / min(picture.shape[:2])
            height, width = (round(side * scale) for side in picture.shape[:2])
        else:
            height, width = self.resize
        # These networks were trained on small videos. Large ones would alias without averaging.
        shrinks = height < picture.shape[0] and width < picture.shape[1]
        method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        resized = cv2.resize(picture, (width, height), interpolation=method)
        top, left = (height - self.side) // 2, (width - self.side) // 2
        return resized[top : top + self.side, left : left + self.side]


class OnBytes(nn.Module):
    """A network behind its colour normalisation, which so runs on the network's device."""

    mean: Tensor
    std: Tensor

    def __init__(
        self, network: nn.Module, mean: Rgb, std: Rgb = (1, 1, 1), white: int = 1, bgr: bool = False
    ) -> None:
        """`mean` and `std` are for red, green and blue, on a scale from 0 to `white`."""
        super().__init__()
        self.network, self.bgr = network, bgr
        self.register_buffer("mean", torch.tensor([255 / white * value for value in mean]))
        self.register_buffer("std", torch.tensor([255 / white * value for value in std]))

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """(batch, [time,] height, width, 3) RGB bytes -> [(batch, channels)]."""
        values = (pictures.float() - self.mean) / self.std
        return [self.network((values.flip(-1) if self.bgr else values).movedim(-1, 1))]
