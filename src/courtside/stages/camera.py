"""Video -> `camera.h5`: the camera's motion, from a few points."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np

from courtside.cache.parts import Parts
from courtside.cache.records import CameraMotion, Frames
from courtside.perception.motion.camera import camera_velocity, sparse_motion
from courtside.perception.motion.pairs import FramePair, first_needed, frame_pairs
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.stages.stretches import Stretches
from courtside.threads import in_threads
from courtside.video.reader import SampledVideo

SIZE = 960
"""The detector's usual size, so that one picture does for both. Points are followed at half."""
STILL = np.zeros((2, 3))


@PictureStage
def camera(
    video: Path,
    frames: Path,
    output: Path,
    compute: Compute = Compute(),
    breaks: Path | None = None,
) -> Work:
    source = SampledVideo(video, frames, breaks)

    def rows(index: Frames, pictures: Iterator[np.ndarray], row: int) -> Iterator[CameraMotion]:
        first = first_needed(index, row)
        pairs = frame_pairs(in_threads(_half_grey, pictures, compute.threads), index[first:])
        motions = chain.from_iterable(in_threads(_measure, pairs, compute.threads))
        return islice(motions, row - first, None)

    stretches = Stretches(source, SIZE, first_needed, rows, _motion(STILL))
    return Work(
        source,
        Parts(output, derive(source.header, "camera"), source.time, [frames, breaks]),
        stretches.view,
        stretches.rows,
        {"backend": f"lucas-kanade, opencv {cv2.__version__}"},
        compute.threads,
    )


def _half_grey(picture: np.ndarray) -> np.ndarray:
    return cv2.pyrDown(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))


def _measure(pair: FramePair) -> list[CameraMotion]:
    affine = STILL
    if pair.neighbour is not None:
        affine = sparse_motion(pair.picture, pair.neighbour, pair.seconds_to_neighbour)
    return [_motion(affine)] * pair.samples


def _motion(affine: np.ndarray) -> CameraMotion:
    return CameraMotion(camera_velocity(affine, np.full(2, 0.5)), affine)
