"""mmpose's top-down models, such as RTMPose, as a pose estimator."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from courtside.cache.labels import JOINTS
from courtside.devices import batch_size_on, inferring_on, torch_device
from courtside.errors import CourtsideError
from courtside.perception.geometry import sizes
from courtside.perception.inference.checkpoints import Checkpoint
from courtside.perception.inference.mixed import mix_precision
from courtside.perception.inference.probes import PLAYER_BOX, probes
from courtside.perception.pose.mmpose_repairs import repair
from courtside.settings.section import Compute

REMEDY = "Set pose.model or pose.config to the model that it is for, or unset pose.weights."


class TopDownPose:
    def __init__(self, config: Path, weights: Path, batch_size: int, compute: Compute) -> None:
        self._name, self._device = config.stem, torch_device(compute.device)
        self.batch_size, self._lock = batch_size_on(self._device, batch_size), threading.Lock()
        checkpoint = Checkpoint(weights, config.stem, REMEDY)
        content = checkpoint.content()
        model, self._prepare = build_model(config)
        try:
            # mmpose's own loader only warns of missing keys, and leaves those layers random.
            model.load_state_dict(content["state_dict"], strict=True)
        except (RuntimeError, KeyError, TypeError) as error:
            raise checkpoint.refusal("its layers or their sizes differ") from error
        self._model = model.to(self._device)

        numbers = model.dataset_meta["keypoint_name2id"]
        if missing := [joint for joint in JOINTS if joint not in numbers]:
            raise CourtsideError(
                f"{config} has no {', '.join(missing)}. Choose a model with COCO's 17 joints."
            )
        self._coco_joints = [numbers[joint] for joint in JOINTS]

        def probe() -> list[np.ndarray]:
            [joints] = self.estimate(probes()[:1], [PLAYER_BOX[None]])
            return [(joints[..., :2] - 0.5) / sizes(PLAYER_BOX), joints[..., 2]]

        self._precision = mix_precision(model, compute, probe)

    def __str__(self) -> str:
        return f"mmpose {self._name}, torch {self._device} {self._precision}"

    def estimate(
        self, pictures: Sequence[np.ndarray], boxes_xyxy: Sequence[np.ndarray]
    ) -> list[np.ndarray]:
        crops, scales = [], []
        for picture, boxes in zip(pictures, boxes_xyxy, strict=True):
            bgr, size = np.ascontiguousarray(picture[..., ::-1]), picture.shape[1::-1]
            # mmpose counts from the centres of pixels, and boxes from their corners.
            for box in (boxes * np.tile(size, 2) - 0.5).astype(np.float32):
                sample = {"img": bgr, "bbox": box[None], "bbox_score": np.ones(1, np.float32)}
                crops.append(self._prepare(sample | self._model.dataset_meta))
                scales.append(size)
        joints = np.zeros((len(crops), len(JOINTS), 3))
        for person, (pose, size) in enumerate(zip(self._predict(crops), scales, strict=True)):
            joints[person, :, :2] = (pose.keypoints[0, self._coco_joints] + 0.5) / size
            # Scores are the heights of peaks, which may pass 1.
            joints[person, :, 2] = pose.keypoint_scores[0, self._coco_joints].clip(0, 1)
        joints[((joints[..., :2] < 0) | (joints[..., :2] > 1)).any(-1), 2] = 0
        return np.split(joints, np.cumsum([len(boxes) for boxes in boxes_xyxy])[:-1])

    def _predict(self, crops: list[dict[str, Any]]) -> list[Any]:
        if not crops:
            return []
        batch = {key: [crop[key] for crop in crops] for key in ("inputs", "data_samples")}
        with self._lock, inferring_on(self._device):
            return [sample.pred_instances for sample in self._model.test_step(batch)]


def build_model(config: Path) -> tuple[Any, Any]:
    """A config's model, untrained and on the CPU, and the function that cuts a crop for it."""
    repair()
    from mmengine import Config
    from mmengine.dataset import Compose
    from mmpose.apis import init_model

    try:
        content = Config.fromfile(config)
        if content.model.type != "TopdownPoseEstimator":
            raise ValueError(f"its model is a {content.model.type}")
        # RTMPose's configs take their backbone from mmdet, though mmpose has the same one.
        if content.model.backbone.type == "CSPNeXt":
            content.model.backbone._scope_ = "mmpose"
        model = init_model(content, device="cpu")
        return model, Compose(content.test_dataloader.dataset.pipeline)
    except Exception as error:
        raise CourtsideError(
            f"{config} cannot be built as a top-down mmpose model: {error}. "
            "Set pose.model or pose.config to another."
        ) from error
