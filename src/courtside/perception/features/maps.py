"""Feature maps of pictures from one layer of the frozen backbone."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from courtside.perception.inference.probes import probes
from courtside.perception.inference.runtime import load_network
from courtside.settings.section import Compute
from courtside.video.picture import stretched
from courtside.weights.catalog import RESNET18

if TYPE_CHECKING:
    from torch import nn

PROBE_SIZE = 320, 192


class FeatureMaps:
    def __init__(self, layer: int, compute: Compute) -> None:
        """Layer 3 has 256 channels at stride 16, and layer 4 has 512 at stride 32."""
        weights = RESNET18.checked()

        def make_module() -> "nn.Module":
            from courtside.perception.features.backbone import Backbone

            return Backbone(weights, layers=(layer,))

        name, examples = f"resnet18-layer{layer}", probes(*PROBE_SIZE)
        self._network = load_network(name, make_module, [weights], compute, examples)
        self._stride, self.batch_size = 2 ** (layer + 1), self._network.batch_size

    def __str__(self) -> str:
        return f"resnet18, {self._network}"

    def each(self, pictures: Sequence[np.ndarray]) -> list[np.ndarray]:
        """(rows, columns, channels) for each. The cells cover the picture exactly."""
        outputs = self._network.each([whole_cells(picture, self._stride) for picture in pictures])
        return [features.transpose(1, 2, 0) for [features] in outputs]


def whole_cells(picture: np.ndarray, stride: int, longest: int | None = None) -> np.ndarray:
    """The picture, stretched to the nearest size that cells of this side cover exactly."""
    sides = picture.shape[1::-1]
    scale = longest / max(sides) if longest else 1
    return stretched(picture, [max(round(side * scale / stride), 1) * stride for side in sides])
