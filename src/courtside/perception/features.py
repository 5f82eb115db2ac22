"""Feature maps of pictures from one layer of the frozen backbone."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from courtside.perception.runtime import load_network
from courtside.settings.section import Compute
from courtside.weights.catalog import RESNET18

if TYPE_CHECKING:
    from torch import nn


class FeatureMaps:
    def __init__(self, layer: int, compute: Compute) -> None:
        """Layer 3 has 256 channels at stride 16, and layer 4 has 512 at stride 32."""
        weights = RESNET18.checked()

        def make_module() -> "nn.Module":
            from courtside.perception.backbone import Backbone

            return Backbone(weights, layers=(layer,))

        self._network = load_network(f"resnet18-layer{layer}-1", make_module, [weights], compute)
        self._stride = 2 ** (layer + 1)

    def __str__(self) -> str:
        return f"resnet18, {self._network}"

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        """(rows, columns, channels). The cells cover the picture exactly."""
        [features] = self._network(whole_cells(picture, self._stride))
        return features.transpose(1, 2, 0)


def whole_cells(picture: np.ndarray, stride: int) -> np.ndarray:
    """The picture, stretched to the nearest size that cells of this side cover exactly."""
    size = [max(round(side / stride), 1) * stride for side in picture.shape[1::-1]]
    return cv2.resize(picture, size)
