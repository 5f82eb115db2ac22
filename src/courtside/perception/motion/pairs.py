"""The pairs of frames between which motion is measured."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from courtside.cache.records import Frames


class FramePair(NamedTuple):
    picture: np.ndarray
    samples: int
    """For which it stays on screen."""
    neighbour: np.ndarray | None = None
    """None in a camera shot of one frame."""
    seconds_to_neighbour: float = 0.0


def frame_pairs(pictures: Iterable[np.ndarray], index: Frames) -> Iterator[FramePair]:
    """Each frame with the next one, or with the one before it at the end of a camera shot."""
    _, firsts, repeats = np.unique(index.source_frame, return_index=True, return_counts=True)
    frames, wanted = index[firsts], set(firsts.tolist())
    distinct = (picture for sample, picture in enumerate(pictures) if sample in wanted)
    before, current = None, next(distinct, None)
    for number, count in enumerate(repeats):
        assert current is not None
        after = next(distinct, None)
        for other, picture in ((number + 1, after), (number - 1, before)):
            if picture is not None and frames.shot[other] == frames.shot[number]:
                seconds = frames.source_time[other] - frames.source_time[number]
                yield FramePair(current, count, picture, seconds)
                break
        else:
            yield FramePair(current, count)
        before, current = current, after


def first_needed(index: Frames, sample: int) -> int:
    """The first sample that the pairs from this one on rest on: that of the frame before."""
    return max(int(np.searchsorted(index.source_frame, index.source_frame[sample])) - 1, 0)
