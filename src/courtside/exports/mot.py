"""Tracks in MOTChallenge's text format."""

from collections.abc import Iterable, Iterator

import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.records import Entities
from courtside.perception.geometry import sizes


def mot_lines(
    source_frames: np.ndarray, samples: Iterable[Entities], width: int, height: int
) -> Iterator[str]:
    """frame, id, left, top, width, height, score, -1, -1, -1.

    The format counts frames, ids and pixels from 1. A frame that was sampled twice is given once.
    """
    first_showing = np.diff(source_frames, prepend=-1) > 0
    for frame, first, people in zip(source_frames, first_showing, samples, strict=True):
        for slot in np.flatnonzero(first & (people.track != NONE)):
            box = people.boxes[slot] * [width, height, width, height]
            place = ",".join(f"{value:.2f}" for value in (*box[:2] + 1, *sizes(box)))
            track, score = people.track[slot], people.score[slot]
            yield f"{frame + 1},{track + 1},{place},{score:.3f},-1,-1,-1\n"
