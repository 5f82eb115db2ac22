"""Google's BlazePose landmark model, run on one box at a time."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from courtside.cache.labels import JOINTS
from courtside.errors import CourtsideError
from courtside.perception.geometry import centres, sizes
from courtside.perception.inference.graphs import core, openvino
from courtside.perception.inference.probes import HEIGHT, WIDTH, probes
from courtside.perception.inference.runtime import on_openvino
from courtside.settings.section import Compute
from courtside.video.picture import zoomed

CROP = 256
COCO_LANDMARKS = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
MAX_OUTSIDE_SHARE = 0.15
"""A joint outside its box by more than this share of the box's longer side is someone else's."""


def probe_crop() -> np.ndarray:
    player = cv2.getRectSubPix(probes()[0], (HEIGHT // 3,) * 2, (WIDTH / 2, HEIGHT / 2))
    return cv2.resize(player, (CROP, CROP)).astype(np.float32) / 255


class BlazePose:
    """Always on the CPU: the model is a TensorFlow Lite file, which torch cannot run."""

    batch_size = 1

    def __init__(self, weights: Path, margin: float, compute: Compute) -> None:
        ov = openvino()
        try:
            whole = core().read_model(weights)
            # Leaving out the mask and the heat maps skips the decoder that makes them.
            landmarks = ov.Model([whole.output("Identity")], whole.get_parameters())
            if list(landmarks.output().shape) != [1, 39 * 5]:
                raise RuntimeError("its output is not 39 landmarks")
        except RuntimeError as error:
            raise CourtsideError(
                f"{weights} is not a BlazePose landmark model (pose_landmark_*.tflite from "
                "MediaPipe). Unset pose.weights to use the default."
            ) from error
        self._network, self._margin = on_openvino(landmarks, compute, probe_crop()), margin

    def __str__(self) -> str:
        return f"blazepose, {self._network}"

    def estimate(
        self, pictures: Sequence[np.ndarray], boxes_xyxy: Sequence[np.ndarray]
    ) -> list[np.ndarray]:
        return [self._people(*sample) for sample in zip(pictures, boxes_xyxy, strict=True)]

    def _people(self, picture: np.ndarray, boxes_xyxy: np.ndarray) -> np.ndarray:
        size = np.array(picture.shape[1::-1])
        joints = np.zeros((len(boxes_xyxy), len(JOINTS), 3))
        for person, box in enumerate(boxes_xyxy * np.tile(size, 2)):
            joints[person] = self._joints(picture, box)
        joints[..., :2] /= size
        joints[((joints[..., :2] < 0) | (joints[..., :2] > 1)).any(-1), 2] = 0
        return joints

    def _joints(self, picture: np.ndarray, box: np.ndarray) -> np.ndarray:
        longer = max(sizes(box).max(), 1)
        scale = CROP / (self._margin * longer)
        corner = centres(box) - CROP / scale / 2
        crop = zoomed(picture, scale, -scale * corner, (CROP, CROP))
        [output] = self._network(crop * np.float32(1 / 255))
        landmarks = output.reshape(-1, 5)[COCO_LANDMARKS]
        points = landmarks[:, :2] / scale + corner
        visible_and_present = landmarks[:, 3:].min(1)
        confidence = (1 + np.tanh(visible_and_present / 2)) / 2
        stray = (np.abs(points - centres(box)) > sizes(box) / 2 + MAX_OUTSIDE_SHARE * longer).any(1)
        return np.column_stack([points, np.where(stray, 0, confidence)])
