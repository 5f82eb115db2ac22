"""A detector through a video: people in its key samples, and the ball in all of them."""

from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile
from typing import NamedTuple

import numpy as np

from courtside.cache.records import ClassMap, Frames
from courtside.cache.timeline import runs
from courtside.perception.detector.boxes import joined
from courtside.perception.detector.change import neighbour_step, with_change, with_changes
from courtside.perception.detector.class_map import shrink_map
from courtside.perception.detector.detections import record_detections
from courtside.perception.detector.detector import CourtDetector
from courtside.perception.detector.interpolation import Detected, between_keys
from courtside.perception.interfaces import Boxes, Detector, batches
from courtside.threads import in_threads


class _Sample(NamedTuple):
    number: int
    picture: np.ndarray
    change: np.ndarray | None
    balls: Boxes | None = None
    row: Detected | None = None
    """Of a key sample, once the detector has run."""


class VideoSearch:
    def __init__(
        self, detector: Detector, index: Frames, fps: float, interval: float, grid: tuple[int, int]
    ) -> None:
        """`grid` is the map's columns and rows. Each camera shot begins and ends with a key."""
        self._detector, self._index, self._fps, self._grid = detector, index, fps, grid
        self._is_key = np.zeros(len(index), bool)
        for camera_shot in runs(index.shot):
            self._is_key[camera_shot][:: max(round(interval * fps), 1)] = True
            self._is_key[camera_shot.stop - 1] = True

    def first_sample(self, row: int) -> int:
        """Of those that the rows from this one on rest on."""
        return max(self._latest_key(row) - neighbour_step(self._fps), 0)

    def rows(self, pictures: Iterable[np.ndarray], first: int, threads: int) -> Iterator[Detected]:
        """The pictures from `first_sample(first)` on -> the rows from `first` on."""
        start, key = self.first_sample(first), self._latest_key(first)
        moving = with_changes(pictures, start, self._index, self._fps, threads)
        samples = (_Sample(number, *pair) for number, pair in enumerate(moving, start))
        wanted = batches(dropwhile(lambda s: s.number < key, samples), self._detector.batch_size)
        around = _with_keys(chain.from_iterable(in_threads(self._detect, wanted, threads)))
        return in_threads(self._fill, dropwhile(lambda s: s[1].number < first, around), threads)

    def _latest_key(self, sample: int) -> int:
        return int(np.flatnonzero(self._is_key[: sample + 1])[-1])

    def _detect(self, batch: list[_Sample]) -> list[_Sample]:
        detector, keys = self._detector, [self._is_key[sample.number] for sample in batch]
        if not isinstance(detector, CourtDetector):
            detected = detector.detect([s.picture for s in batch], [s.change for s in batch])
            return list(map(self._as_key, batch, detected))
        balls = detector.find_balls([with_change(s.picture, s.change) for s in batch])
        people = iter(detector.find_people([s.picture for s in batch if self._is_key[s.number]]))
        return [
            self._as_key(sample, joined(next(people), ball)) if key else sample._replace(balls=ball)
            for sample, ball, key in zip(batch, balls, keys, strict=True)
        ]

    def _as_key(self, sample: _Sample, boxes: Boxes) -> _Sample:
        class_map = ClassMap(shrink_map(boxes.class_map, *self._grid[::-1]))
        return sample._replace(row=(record_detections(sample.picture, boxes), class_map))

    def _fill(self, around: tuple[_Sample, _Sample, _Sample]) -> Detected:
        before, now, after = around
        if now.row:
            return now.row
        assert before.row and after.row and now.balls
        first, middle, last = self._index.source_time[[before.number, now.number, after.number]]
        if middle in (first, last):
            return before.row if middle == first else after.row
        share = (middle - first) / (last - first)
        return between_keys(now.picture, now.balls, before.row, after.row, share)


def _with_keys(samples: Iterable[_Sample]) -> Iterator[tuple[_Sample, _Sample, _Sample]]:
    """Each between the key before it and the key after it."""
    waiting: list[_Sample] = []
    for sample in samples:
        waiting.append(sample)
        if sample.row:
            yield from ((waiting[0], between, sample) for between in waiting[1:-1])
            yield sample, sample, sample
            waiting = [sample]
