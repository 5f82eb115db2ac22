"""Ultralytics' YOLO models as a detector. What their classes lack comes from `court`."""

import os
import shutil
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import cv2
import numpy as np
import torch
from torch.utils._pytree import tree_leaves

from courtside.cache.labels import Kind
from courtside.devices import batch_size_on, torch_device
from courtside.errors import CourtsideError
from courtside.perception.detector.boxes import joined, match
from courtside.perception.detector.class_map import map_from_masks
from courtside.perception.detector.detector import CourtDetector
from courtside.perception.detector.grid import KINDS
from courtside.perception.geometry import sizes
from courtside.perception.inference.mixed import mix_precision
from courtside.perception.inference.probes import probes
from courtside.perception.interfaces import NO_BOXES, Boxes
from courtside.settings.perception import Role, SegmentSettings
from courtside.settings.section import Compute
from courtside.weights.catalog import SHIPPED_COURT_HEAD

ANYONE = ("person", "people", "human")
"""Such a class is as sure of a spectator as of a player. Beside `player`, it is the crowd."""
USUAL_NAMES = {role: role for role in get_args(Role)}
USUAL_NAMES |= {"ref": "referee", "basketball": "ball", "hoop": "rim"}
"""COCO's `sports ball` is left out: it finds 3% of basketballs."""

PEOPLE = Kind.PLAYER, Kind.REFEREE
MIN_MATCH_IOU, MIN_BALL_CONFIDENCE = 0.3, 0.12
COURT_SCALE = 0.5, 1.0
"""People's scores from the threshold to 1 are stretched over this, as tracking expects."""


class YoloDetector:
    def __init__(self, weights: Path, settings: SegmentSettings, compute: Compute) -> None:
        self._device, self._settings = torch_device(compute.device), settings
        self._model, self._turn = _load(weights), threading.Lock()
        self.batch_size = batch_size_on(self._device, settings.batch_size)
        self._kinds = map_classes(self._model.names, settings.classes, weights)
        names = self._model.names
        known = [kind for n, kind in enumerate(self._kinds) if names[n].lower() not in ANYONE]
        self._lacking = [kind for kind in KINDS if kind not in known]
        shared = SegmentSettings(**settings.model_dump(include={"size", "threshold", "batch_size"}))
        self._court = CourtDetector(SHIPPED_COURT_HEAD, shared, compute) if self._lacking else None
        # Setting up its predictor, ultralytics takes all the cores but one.
        self._model.add_callback(
            "on_predict_start", lambda _: torch.set_num_threads(compute.threads)
        )
        # On a CPU, 16 bits make this network no quicker.
        on_cpu = self._device.type == "cpu"
        self._precision = self._mix_precision(Compute(precision="fp32") if on_cpu else compute)

    def __str__(self) -> str:
        name = f"ultralytics {self._model.task}, torch {self._device} {self._precision}"
        lacking = ", ".join(kind.name.lower() for kind in self._lacking)
        return f"{name}; {lacking} from {self._court}" if lacking else name

    def _mix_precision(self, compute: Compute) -> str:
        # The predictor, with its fused copy of the network, is made on first use. Its `model`
        # only wraps that copy, and lists none of its layers.
        self._predict(pictures := probes()[:1])
        network = self._model.predictor.model.model
        batch = torch.from_numpy(pictures[0][None]).to(self._device).permute(0, 3, 1, 2) / 255

        @torch.inference_mode()
        def probe() -> list[np.ndarray]:
            # Of the first output: each anchor's box, and then its scores.
            first = tree_leaves(network(batch))[0].float().cpu().numpy()
            return np.split(first, [4], 1)

        return mix_precision(network, compute, probe)

    def detect(
        self, pictures: Sequence[np.ndarray], changes: Sequence[np.ndarray | None] = ()
    ) -> list[Boxes]:
        court = self._court.detect(pictures, changes) if self._court else [NO_BOXES] * len(pictures)
        return list(map(self._combine, pictures, self._predict(pictures), court))

    def _predict(self, pictures: Sequence[np.ndarray]) -> list[Any]:
        stride = int(self._model.model.stride.max())
        for_balls = 1 if Kind.BALL in self._lacking else MIN_BALL_CONFIDENCE
        flipped = [cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) for picture in pictures]
        with self._turn:
            return self._model.predict(
                flipped,
                imgsz=-(-self._settings.size // stride) * stride,
                conf=min(self._settings.least_score, for_balls),
                classes=np.flatnonzero(self._kinds).tolist(),
                device=self._device,
                retina_masks=True,
                verbose=False,
            )

    def _combine(self, picture: np.ndarray, result: Any, court: Boxes) -> Boxes:
        """A person whom both see keeps YOLO's box and mask. Court adds the lacking kinds."""
        raw, threshold = result.boxes.cpu().numpy(), self._settings.least_score
        xyxy, kinds = raw.xyxyn, self._kinds[raw.cls.astype(int)]
        kept = ((raw.conf >= threshold) | (kinds == Kind.BALL)) & (sizes(xyxy) > 0).all(1)
        people = np.flatnonzero(kept & np.isin(kinds, PEOPLE))
        scores = raw.conf.copy()
        scores[people] = np.interp(scores[people], (threshold, 1), COURT_SCALE)

        court_people = np.flatnonzero(np.isin(court.kinds, PEOPLE))
        pairs = match(xyxy[people], court.boxes_xyxy[court_people], MIN_MATCH_IOU)
        in_yolo, in_court = people[pairs[0]], court_people[pairs[1]]
        if Kind.PLAYER in self._lacking:
            scores[in_yolo] = court.scores[in_court]
            if self._settings.drop_spectators:
                kept[np.setdiff1d(people, in_yolo)] = False
        if Kind.REFEREE in self._lacking:
            kinds[in_yolo] = court.kinds[in_court]
        added = np.setdiff1d(np.flatnonzero(np.isin(court.kinds, self._lacking)), in_court)

        boxes = joined(Boxes(xyxy, kinds, scores).only(kept), court.only(added))
        if result.masks is not None and len(boxes.scores):
            masks = result.masks.data[np.flatnonzero(kept)].cpu().numpy()
            boxes = replace(boxes, class_map=map_from_masks(picture, boxes, masks))
        return boxes.only(np.argsort(-boxes.scores, kind="stable"))


def map_classes(
    names: Mapping[int, str], classes: Mapping[str, Role] | None, weights: Path
) -> np.ndarray:
    """The kind that each of a model's classes stands for. Those that are not mapped are EMPTY."""
    known = [names[number].lower() for number in range(len(names))]
    usual = USUAL_NAMES if "player" in known else USUAL_NAMES | dict.fromkeys(ANYONE, "player")
    roles = {name.lower(): role for name, role in (classes or usual).items()}
    remedy = f"Its classes are: {', '.join(known)}. Map them in segment.classes."
    if classes and (unknown := [name for name in roles if name not in known]):
        raise CourtsideError(f"{weights} has no class named {', '.join(unknown)}. {remedy}")
    kinds = np.array([Kind[roles.get(name, "empty").upper()] for name in known])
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
