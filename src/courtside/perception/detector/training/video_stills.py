"""Training pictures from videos, each with what has really changed in it."""

from collections.abc import Iterator

import cv2
import numpy as np

from courtside.errors import CourtsideError
from courtside.perception.detector.change import moments
from courtside.perception.detector.training.augment import NOMINAL_WIDTH
from courtside.perception.detector.training.stills import Still
from courtside.video.reader import SampledVideo

MAX_MISMATCH_SECONDS = 0.005
"""Between a label and a sample's frame. One frame later, the ball is elsewhere."""


def video_stills(video: SampledVideo, balls: np.ndarray) -> Iterator[Still]:
    """`balls` are as `read_ball_labels` gives them."""
    shown = video.index.source_time
    apart = np.abs(balls[:, :1] - shown)
    samples, mismatch = apart.argmin(1), apart.min(1)
    if mismatch.max() > MAX_MISMATCH_SECONDS:
        worst = mismatch.argmax()
        raise CourtsideError(
            f"{video.path}: a ball is labelled at {balls[worst, 0]:g} s, and no sample shows that "
            f"frame. The nearest shows {shown[samples[worst]]:.3f} s."
        )
    seen = moments(video.pictures(NOMINAL_WIDTH), 0, video.index, video.header.fps)
    for sample, moment in enumerate(seen):
        if sample in samples:
            picture, change = moment.picture, moment.change()
            size = picture.shape[1::-1]
            full = None if change is None else cv2.resize(change, size)
            still = Still(picture, np.zeros((0, 4)), np.zeros(0, int), video.path.name, full)
            for _, x, y, diameter in balls[samples == sample]:
                still.label_ball(np.multiply([x, y], size), diameter * size[0])
            yield still
