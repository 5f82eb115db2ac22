"""Tracks in MOTChallenge's text format."""

from collections.abc import Iterable, Iterator

import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.records import Entities
from courtside.perception.calibration.homography import feet_on_the_floor
from courtside.perception.geometry import sizes


def mot_lines(
    source_frames: np.ndarray,
    samples: Iterable[Entities],
    width: int,
    height: int,
    homographies: np.ndarray | None = None,
    bars: tuple[int, int] = (0, 0),
) -> Iterator[str]:
    """frame, id, left, top, width, height, score, and x, y, 0 on the court or else -1, -1, -1.

    The format counts frames, ids and pixels from 1. A frame that was sampled twice is given once.
    `width` and `height` are those of the picture between the `bars`.
    """
    first_showing = np.diff(source_frames, prepend=-1) > 0
    known = np.zeros((len(source_frames), 3, 3)) if homographies is None else homographies
    for frame, first, people, homography in zip(
        source_frames, first_showing, samples, known, strict=True
    ):
        [feet] = feet_on_the_floor(homography[None], people.boxes[None])
        for slot in np.flatnonzero(first & (people.track != NONE)):
            box = people.boxes[slot] * [width, height, width, height]
            place = ",".join(f"{value:.2f}" for value in (*box[:2] + bars + 1, *sizes(box)))
            track, score = people.track[slot], people.score[slot]
            world = "-1,-1,-1" if np.isnan(feet[slot, 0]) else "{:.2f},{:.2f},0".format(*feet[slot])
            yield f"{frame + 1},{track + 1},{place},{score:.3f},{world}\n"
