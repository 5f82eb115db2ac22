"""Measuring a detector on labelled pictures: each alone, and the ball's path through sequences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from courtside.cache.store import stack
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.errors import CourtsideError
from courtside.perception.ball.path import find_ball
from courtside.perception.detector.detections import record_detections
from courtside.perception.detector.scoring import coco_map, score_ball_path, score_boxes
from courtside.perception.interfaces import Boxes, Detector, batches
from courtside.perception.motion.camera import sparse_motion
from courtside.settings.perception import SegmentSettings, TrackSettings
from courtside.video.picture import resized

Size = tuple[int, int]
CAMERA_SIZE = 480


def check_detector(
    detector: Detector,
    pictures: Sequence[LabelledPicture],
    settings: SegmentSettings,
    size: Size | None,
    fps: float,
) -> dict[str, Any]:
    """With `size`, every picture is first shrunk to it, as a small stream would be."""
    sequences, predictions = _sequences(pictures), []
    for batch in batches(tqdm(pictures, unit="picture", disable=None), detector.batch_size):
        detected = detector.detect([_read(picture, size, settings.size) for picture in batch])
        predictions += [replace(boxes, class_map=None) for boxes in detected]

    scores: dict[str, Any] = score_boxes(pictures, predictions, settings.least_score)
    scores |= coco_map(pictures, predictions)
    if sequences:
        paths = [
            follow_ball([pictures[n] for n in order], [predictions[n] for n in order], size, fps)
            for order in sequences
        ]
        in_order = [pictures[n] for sequence in sequences for n in sequence]
        scores["path"] = score_ball_path(in_order, np.vstack(paths))
    return scores


def follow_ball(
    pictures: Sequence[LabelledPicture], predictions: Sequence[Boxes], size: Size | None, fps: float
) -> np.ndarray:
    """(T, 2): the ball's path through one sequence, NaN where neither seen nor filled."""
    time = np.array([picture.frame for picture in pictures], float) / fps
    pixels = [_read(picture, size, CAMERA_SIZE) for picture in pictures]
    greys = [
        cv2.cvtColor(cv2.resize(p, pixels[0].shape[1::-1]), cv2.COLOR_RGB2GRAY) for p in pixels
    ]
    detections = stack(map(record_detections, pixels, predictions))
    motion = np.zeros((len(time), 2, 3))
    for n, seconds in enumerate(np.diff(time)):
        motion[n] = sparse_motion(greys[n], greys[n + 1], seconds)
    path = find_ball(detections, time, motion, pictures[0].aspect, TrackSettings().ball_gap)
    return np.where((path.seen | path.filled)[:, None], path.position, np.nan)


def _sequences(pictures: Sequence[LabelledPicture]) -> list[list[int]]:
    """The pictures of each sequence, in the order of their frames."""
    sequences: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for number, picture in enumerate(pictures):
        if picture.sequence is not None and picture.frame is not None:
            sequence = sequences[picture.group, picture.sequence]
            if sequence.setdefault(picture.frame, number) != number:
                raise CourtsideError(
                    f"{picture.path}: sequence {picture.sequence} has frame {picture.frame} twice."
                )
    return [[sequence[frame] for frame in sorted(sequence)] for sequence in sequences.values()]


def _read(picture: LabelledPicture, size: Size | None, longest: int) -> np.ndarray:
    pixels = picture.read()
    if size:
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return resized(pixels, longest)
