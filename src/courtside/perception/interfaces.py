"""What a backend must do. Pictures are upright (height, width, 3) RGB bytes.

A backend's `str()` says how it ran, and is stored with its results. It is given up to
`batch_size` pictures at once, and returns one result for each. Several threads may call it.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Protocol, TypeVar

import numpy as np

Item = TypeVar("Item")


@dataclass(frozen=True)
class Boxes:
    boxes_xyxy: np.ndarray
    """(N, 4), in fractions of the picture."""
    kinds: np.ndarray
    scores: np.ndarray
    class_map: np.ndarray | None = None
    """(rows, columns, 4) probabilities over the whole picture, with the teams in either order.
    Without it, the map is painted from the boxes."""

    def only(self, chosen: np.ndarray) -> "Boxes":
        return Boxes(
            self.boxes_xyxy[chosen], self.kinds[chosen], self.scores[chosen], self.class_map
        )


NO_BOXES = Boxes(np.zeros((0, 4)), np.zeros(0, int), np.zeros(0))


class Detector(Protocol):
    batch_size: int

    def detect(
        self, pictures: Sequence[np.ndarray], changes: Sequence[np.ndarray | None] = ()
    ) -> list[Boxes]:
        """Players, referees, rims and candidates for the ball, the most confident of each first.

        `changes` are what has moved in each picture of a video.
        """


class PoseEstimator(Protocol):
    batch_size: int

    def estimate(
        self, pictures: Sequence[np.ndarray], boxes_xyxy: Sequence[np.ndarray]
    ) -> list[np.ndarray]:
        """Each picture's (N, 4) boxes -> (N, 17, 3) COCO joints: x, y (fractions), confidence."""


class FlowEstimator(Protocol):
    batch_size: int

    def estimate(
        self, firsts: Sequence[np.ndarray], seconds: Sequence[np.ndarray]
    ) -> list[np.ndarray]:
        """(height, width, 2): how far each pixel of a first picture has moved, in pixels."""


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lists of `size` items, of which the last may be shorter."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def with_neighbours(
    items: Iterable[Item], step: int
) -> Iterator[tuple[Item | None, Item, Item | None]]:
    """Each between those `step` before and after it, or None beyond the ends."""
    window: deque[Item | None] = deque([None] * 2 * step, 2 * step + 1)
    for item in chain(items, repeat(None, step)):
        window.append(item)
        if (now := window[step]) is not None:
            yield window[0], now, window[-1]
