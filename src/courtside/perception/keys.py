"""Key samples get all of the work. What is found there tells how little those between need."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from courtside.cache.records import Frames
from courtside.cache.timeline import runs

Sample = TypeVar("Sample")


class Keys:
    def __init__(self, index: Frames, fps: float, interval: float) -> None:
        """They are so many seconds apart, and each camera shot begins and ends with one."""
        self._is_key = np.zeros(len(index), bool)
        for camera_shot in runs(index.shot):
            self._is_key[camera_shot][:: max(round(interval * fps), 1)] = True
            self._is_key[camera_shot.stop - 1] = True

    def __contains__(self, sample: int) -> bool:
        return bool(self._is_key[sample])

    def latest(self, sample: int) -> int:
        """It may be this one."""
        return int(np.flatnonzero(self._is_key[: sample + 1])[-1])

    def around(
        self, samples: Iterable[Sample], first: int
    ) -> Iterator[tuple[Sample, Sample, Sample]]:
        """Those from `latest(first)` on -> those from `first` on, each between its two keys.

        A key is between itself.
        """
        waiting: list[tuple[int, Sample]] = []
        for number, sample in enumerate(samples, self.latest(first)):
            waiting.append((number, sample))
            if number in self:
                before = waiting[0][1]
                yield from ((before, now, sample) for n, now in waiting[1:-1] if n >= first)
                if number >= first:
                    yield sample, sample, sample
                waiting = waiting[-1:]
