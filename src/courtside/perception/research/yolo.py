"""Ultralytics' YOLO models as a detector."""

import os
import shutil
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch.utils._pytree import tree_leaves

from courtside.cache.labels import Kind
from courtside.devices import batch_size_on, torch_device
from courtside.errors import CourtsideError
from courtside.perception.geometry import sizes
from courtside.perception.interfaces import Boxes
from courtside.perception.precision import EXACT
from courtside.perception.probes import probes
from courtside.perception.research.instance_map import map_from_masks
from courtside.perception.research.mixed import mix_precision
from courtside.perception.research.spectators import on_court
from courtside.settings.perception import Role, SegmentSettings
from courtside.settings.section import Compute

USUAL_NAMES: dict[str, Role] = {
    "person": "player",
    "player": "player",
    "referee": "referee",
    "ref": "referee",
    "sports ball": "ball",
    "basketball": "ball",
    "ball": "ball",
    "rim": "rim",
    "hoop": "rim",
}
FAINTEST_BALL = 0.1
"""Faint candidates are kept, because the ball's path can tell them from noise later."""


class YoloDetector:
    def __init__(self, weights: Path, settings: SegmentSettings, compute: Compute) -> None:
        self._device, self._settings = torch_device(compute.device), settings
        self._model, self._turn = _load(weights), threading.Lock()
        self.batch_size = batch_size_on(self._device, settings.batch_size)
        self._kinds = map_classes(self._model.names, settings.classes, weights)
        # Setting up its predictor, ultralytics takes all the cores but one.
        self._model.add_callback(
            "on_predict_start", lambda _: torch.set_num_threads(compute.threads)
        )
        # On a CPU, 16 bits make this network no quicker.
        self._precision = EXACT if self._device.type == "cpu" else self._mix_precision(compute)

    def __str__(self) -> str:
        return f"ultralytics {self._model.task}, torch {self._device} {self._precision}"

    def _mix_precision(self, compute: Compute) -> str:
        # The predictor, with its own fused copy of the network, is made on first use.
        self.detect(pictures := probes()[:1])
        network = self._model.predictor.model
        batch = torch.from_numpy(pictures[0][None]).to(self._device).permute(0, 3, 1, 2) / 255

        @torch.inference_mode()
        def probe() -> list[np.ndarray]:
            # Of the first output: each anchor's box, and then its scores.
            first = tree_leaves(network(batch))[0].float().cpu().numpy()
            return np.split(first, [4], 1)

        return mix_precision(network, compute, probe)

    def detect(self, pictures: Sequence[np.ndarray]) -> list[Boxes]:
        stride = int(self._model.model.stride.max())
        flipped = [cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) for picture in pictures]
        with self._turn:
            results = self._model.predict(
                flipped,
                imgsz=-(-self._settings.size // stride) * stride,
                conf=min(self._settings.least_score, FAINTEST_BALL),
                classes=np.flatnonzero(self._kinds).tolist(),
                device=self._device,
                retina_masks=True,
                verbose=False,
            )
        return [self._boxes(*pair) for pair in zip(pictures, results, strict=True)]

    def _boxes(self, picture: np.ndarray, result: Any) -> Boxes:
        found = result.boxes.cpu().numpy()
        boxes, kinds, scores = found.xyxyn, self._kinds[found.cls.astype(int)], found.conf
        kept = (scores >= self._settings.least_score) | (kinds == Kind.BALL)
        kept &= (sizes(boxes) > 0).all(1)
        if self._settings.drop_spectators:
            people = kept & np.isin(kinds, (Kind.PLAYER, Kind.REFEREE))
            kept[people] = on_court(picture, boxes[people])
        order = np.flatnonzero(kept)[np.argsort(-scores[kept], kind="stable")]
        chosen = Boxes(boxes[order], kinds[order], scores[order])
        if result.masks is None:
            return chosen
        class_map = map_from_masks(picture, chosen, result.masks.data[order].cpu().numpy())
        return replace(chosen, class_map=class_map)


def map_classes(
    names: Mapping[int, str], classes: Mapping[str, Role] | None, weights: Path
) -> np.ndarray:
    """The kind that each of a model's classes stands for. Those that are not mapped are EMPTY."""
    roles = {name.lower(): role for name, role in (classes or USUAL_NAMES).items()}
    own = [names[number].lower() for number in range(len(names))]
    remedy = f"Its classes are: {', '.join(own)}. Map them in segment.classes."
    if classes and (unknown := [name for name in roles if name not in own]):
        raise CourtsideError(f"{weights} has no class named {', '.join(unknown)}. {remedy}")
    kinds = np.array([Kind[roles.get(name, "empty").upper()] for name in own])
    if Kind.PLAYER not in kinds:
        raise CourtsideError(f"No class of {weights} is mapped to player. {remedy}")
    return kinds


def _load(weights: Path) -> Any:
    # These are read on import. They turn off analytics, DNS probes and calls to pip.
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="false")
    from ultralytics import YOLO
    from ultralytics.nn.tasks import torch_safe_load

    remedy = "Unset segment.weights to use the default, or name a YOLO model's .pt file."
    with tempfile.TemporaryDirectory() as folder:
        # Ultralytics rewrites some paths, such as one with an apostrophe, and then seeks it online.
        plain = shutil.copyfile(weights, Path(folder, "weights.pt"))
        try:
            # The format is a pickle. This refuses one that names more than layers and tensors.
            torch_safe_load(plain, safe_only=True)
            model = YOLO(plain)
        except Exception as error:
            raise CourtsideError(
                f"{weights} is damaged, is not an Ultralytics checkpoint, or holds code of its "
                f"own, which is never run. {remedy}"
            ) from error
    if model.task not in ("segment", "detect", "pose"):
        raise CourtsideError(
            f"{weights} is for the task `{model.task}`, which gives no upright boxes. {remedy}"
        )
    return model
