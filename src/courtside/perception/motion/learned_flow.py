"""ptlflow's models as a flow estimator."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import ptlflow
import torch
from loguru import logger

from courtside.devices import batch_size_on, inferring_on, torch_device
from courtside.errors import CourtsideError
from courtside.perception.inference.checkpoints import Checkpoint
from courtside.perception.inference.mixed import mix_precision
from courtside.perception.inference.probes import probes
from courtside.settings.section import Compute
from courtside.weights.catalog import Pretrained, published

MIN_SIDE_PIXELS = 128
"""RAFT's coarsest level is a 64th of the picture, and gives NaN with fewer than two cells."""

REMEDY = "Set flow.model to the model that it is for, or unset flow.weights."
UNUSABLE = {
    "memfof": "needs three frames at once, and downloads a backbone whenever it is built",
    "waft_dinov3_a2": "needs DINOv3's code and weights, named by editing ptlflow's source",
}

logger.disable("ptlflow")


class LearnedFlow:
    def __init__(self, model: str, weights: Path, batch_size: int, compute: Compute) -> None:
        self._name, self._device = model, torch_device(compute.device)
        self.batch_size, self._lock = batch_size_on(self._device, batch_size), threading.Lock()
        _model_class(model)
        network, checkpoint = ptlflow.get_model(model), Checkpoint(weights, model, REMEDY)
        # ptlflow's reader would use the first GPU, whatever the device.
        with patch.object(ptlflow, "load_checkpoint", return_value=checkpoint.content()):
            try:
                ptlflow.restore_model(network, weights)
            except (RuntimeError, KeyError, TypeError) as error:
                raise checkpoint.refusal("its layers or their sizes differ") from error
        self._network = network.to(self._device).eval()
        first = probes(256, 160)[0]
        self._precision = mix_precision(
            network, compute, lambda: self.estimate([first], [np.roll(first, (2, 5), (0, 1))])
        )

    def __str__(self) -> str:
        return f"ptlflow {self._name}, torch {self._device} {self._precision}"

    def estimate(
        self, firsts: Sequence[np.ndarray], seconds: Sequence[np.ndarray]
    ) -> list[np.ndarray]:
        height, width = firsts[0].shape[:2]
        padding = [(0, max(MIN_SIDE_PIXELS - side, 0)) for side in (height, width)]
        pairs = np.pad(np.stack([firsts, seconds], 1), ((0, 0), (0, 0), *padding, (0, 0)), "edge")
        # ptlflow takes (batch, 2, BGR, height, width), from 0 to 1.
        images = torch.from_numpy(pairs).to(self._device).flip(-1).permute(0, 1, 4, 2, 3) / 255
        with self._lock, inferring_on(self._device):
            flows = self._network({"images": images.contiguous()})["flows"]
        return list(flows[:, 0, :, :height, :width].permute(0, 2, 3, 1).contiguous().cpu().numpy())


def pretrained(model: str, data: str) -> Pretrained:
    """The published checkpoint of a model that was trained on `data`, such as things."""
    urls = getattr(_model_class(model), "pretrained_checkpoints", {})
    if data not in urls:
        raise CourtsideError(
            f"ptlflow has no checkpoint `{data}` of {model}. It has: {', '.join(urls) or 'none'}. "
            "Set flow.pretrained to one of those, or flow.weights to a file."
        )
    return published(f"ptlflow.{model}.{data}", urls[data])


def _model_class(model: str) -> Any:
    if model in UNUSABLE:
        raise CourtsideError(f"ptlflow's {model} {UNUSABLE[model]}. Set flow.model to another.")
    if model not in (names := ptlflow.get_model_names()):
        raise CourtsideError(
            f"ptlflow has no model `{model}`. Set flow.model to one of: {', '.join(names)}."
        )
    return ptlflow.get_model_reference(model)
