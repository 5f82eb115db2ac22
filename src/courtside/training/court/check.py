"""Measuring a detector on labelled pictures: each alone, and the ball's path through sequences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from courtside.cache.labels import MapClass
from courtside.cache.records import Detections
from courtside.cache.store import stack
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.errors import CourtsideError
from courtside.metrics.boxes import score_ball_path, score_boxes
from courtside.perception.ball import find_ball
from courtside.perception.camera import robust_motion, textured_cells
from courtside.perception.class_map import LONGEST_SIDE, paint_class_map
from courtside.perception.detections import record_detections
from courtside.perception.flow import DisFlow
from courtside.perception.interfaces import Boxes, Detector, batches
from courtside.perception.kits import Teams
from courtside.settings.perception import FlowSettings, SegmentSettings, TrackSettings
from courtside.video.picture import fit, resized

Size = tuple[int, int]


def check_detector(
    detector: Detector,
    pictures: Sequence[LabelledPicture],
    settings: SegmentSettings,
    size: Size | None,
    fps: float,
) -> dict[str, Any]:
    """With `size`, every picture is first shrunk to it, as a small stream would be."""
    shots, found = _shots(pictures), []
    for batch in batches(tqdm(pictures, unit="picture", disable=None), detector.batch_size):
        detected = detector.detect([_read(picture, size, settings.size) for picture in batch])
        found += [replace(boxes, class_map=None) for boxes in detected]

    scores: dict[str, Any] = score_boxes(pictures, found, settings.least_score)
    if shots:
        paths = [
            follow_ball([pictures[n] for n in shot], [found[n] for n in shot], size, fps)
            for shot in shots
        ]
        in_order = [pictures[n] for shot in shots for n in shot]
        scores["path"] = score_ball_path(in_order, np.vstack(paths))
    return scores


def follow_ball(
    pictures: Sequence[LabelledPicture], found: Sequence[Boxes], size: Size | None, fps: float
) -> np.ndarray:
    """(T, 2): the ball's path through one shot's pictures, NaN where neither seen nor filled."""
    time = np.array([picture.frame for picture in pictures], float) / fps
    pixels = [_read(picture, size, FlowSettings().size) for picture in pictures]
    detections = stack(map(record_detections, pixels, found))
    motion = np.zeros((len(time), 2, 3))
    for n, seconds in enumerate(np.diff(time)):
        motion[n] = _camera_motion(pixels[n], pixels[n + 1], detections[n], seconds)
    path = find_ball(detections, time, motion, pictures[0].aspect, TrackSettings().ball_gap)
    return np.where((path.seen | path.filled)[:, None], path.position, np.nan)


def _shots(pictures: Sequence[LabelledPicture]) -> list[list[int]]:
    """The pictures of each sequence, in the order of their frames."""
    shots: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for number, picture in enumerate(pictures):
        if picture.sequence is not None and picture.frame is not None:
            shot = shots[picture.group, picture.sequence]
            if shot.setdefault(picture.frame, number) != number:
                raise CourtsideError(
                    f"{picture.path}: sequence {picture.sequence} has frame {picture.frame} twice."
                )
    return [[shot[frame] for frame in sorted(shot)] for shot in shots.values()]


def _read(picture: LabelledPicture, size: Size | None, longest: int) -> np.ndarray:
    pixels = picture.read()
    if size:
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return resized(pixels, longest)


def _camera_motion(
    first: np.ndarray, second: np.ndarray, detections: Detections, seconds: float
) -> np.ndarray:
    size = first.shape[1], len(first)
    columns, rows = fit(*size, LONGEST_SIDE)
    [moved] = DisFlow("medium").estimate([first], [cv2.resize(second, size)])
    velocity = cv2.resize(moved, (columns, rows), interpolation=cv2.INTER_AREA) / size / seconds
    classes = paint_class_map(detections, Teams.fit(detections), rows, columns).argmax(-1)
    background = classes == MapClass.BACKGROUND
    return robust_motion(velocity, background, textured_cells(first, rows, columns))
