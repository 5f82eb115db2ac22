"""A detector through a video: all of it in key samples, and only the ball between them."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby, islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from courtside.cache.records import ClassMap, Frames
from courtside.perception.detector.ball_window import ball_window
from courtside.perception.detector.boxes import joined
from courtside.perception.detector.change import Moment, moments, neighbour_step
from courtside.perception.detector.class_map import shrink_map
from courtside.perception.detector.detections import record_detections
from courtside.perception.detector.detector import CourtDetector
from courtside.perception.detector.distance import Area, area_between, distant_band
from courtside.perception.detector.interpolation import Detected, between_keys
from courtside.perception.geometry import WHOLE_PICTURE
from courtside.perception.interfaces import NO_BOXES, Boxes, Detector, batches
from courtside.perception.keys import Keys
from courtside.threads import in_threads

SURVEY_SECONDS = 1.8
"""Between the looks that find where distant people stand."""


class _Sample(NamedTuple):
    number: int
    moment: Moment
    area: Area | None = None
    """Where distant people are sought."""
    people: Boxes | None = None
    """Of a survey."""
    row: Detected | None = None
    """Of a key sample, once the detector has run."""


class VideoSearch:
    def __init__(
        self,
        detector: Detector,
        index: Frames,
        fps: float,
        interval: float,
        grid: tuple[int, int],
        *,
        is_distant: bool,
    ) -> None:
        """`grid` is the map's columns and rows. Only the court detector reads `interval` and
        `is_distant`."""
        self._detector, self._index, self._fps, self._grid = detector, index, fps, grid
        self._keys = Keys(index, fps, interval)
        self._surveys = Keys(index, fps, SURVEY_SECONDS) if is_distant else None

    def first_sample(self, row: int) -> int:
        """Of those that the rows from this one on rest on."""
        first = max(self._keys.latest(row) - neighbour_step(self._fps), 0)
        return self._surveys.latest(first) if self._surveys else first

    def rows(self, pictures: Iterable[np.ndarray], first: int, threads: int) -> Iterator[Detected]:
        """The pictures from `first_sample(first)` on -> the rows from `first` on."""
        start, size = self.first_sample(first), self._detector.batch_size
        seen = map(_Sample, count(start), moments(pictures, start, self._index, self._fps, threads))
        placed = self._with_areas(seen, self._surveys, start, threads) if self._surveys else seen
        samples = islice(placed, self._keys.latest(first) - start, None)
        detected = chain.from_iterable(in_threads(self._detect, batches(samples, size), threads))
        around = batches(self._keys.around(detected, first), size)
        return chain.from_iterable(in_threads(self._fill, around, threads))

    def _with_areas(
        self, samples: Iterable[_Sample], surveys: Keys, first: int, threads: int
    ) -> Iterator[_Sample]:
        def survey(sample: _Sample) -> _Sample:
            return self._survey(sample) if sample.number in surveys else sample

        for before, now, after in surveys.around(in_threads(survey, samples, threads), first):
            looks = [look.people for look in (before, after) if look.people and look.area]
            yield now if now.people else now._replace(area=area_between(looks, now.moment.aspect))

    def _survey(self, sample: _Sample) -> _Sample:
        """A rough look at the whole picture, and a close one if the people are distant."""
        pictures = [sample.moment.picture]
        [people] = self._court.find_people(pictures)
        if band := distant_band(people, sample.moment.aspect):
            [people] = self._court.find_people(pictures, band)
        return sample._replace(area=band, people=people)

    @property
    def _court(self) -> CourtDetector:
        assert isinstance(self._detector, CourtDetector)
        return self._detector

    def _detect(self, batch: list[_Sample]) -> list[_Sample]:
        keys = groupby((s for s in batch if s.number in self._keys), attrgetter("area"))
        found = (boxes for area, alike in keys for boxes in self._find_all(list(alike), area))
        return [self._as_key(s, next(found)) if s.number in self._keys else s for s in batch]

    def _find_all(self, keys: list[_Sample], area: Area | None) -> list[Boxes]:
        pictures, changes = [k.moment.picture for k in keys], [k.moment.change() for k in keys]
        if not isinstance(self._detector, CourtDetector):
            return self._detector.detect(pictures, changes)
        people = [key.people for key in keys if key.people]
        if len(people) < len(keys):
            people = self._detector.find_people(pictures, area)
        windows = [_down_to(area, WHOLE_PICTURE)] * len(keys)
        return list(map(joined, people, self._detector.find_balls(pictures, changes, windows)))

    def _as_key(self, sample: _Sample, boxes: Boxes) -> _Sample:
        return sample._replace(row=record_key(sample.moment.picture, boxes, self._grid))

    def _fill(self, batch: list[tuple[_Sample, _Sample, _Sample]]) -> list[Detected]:
        balls = self._find_balls([around for around in batch if not around[1].row])
        return [
            now.row or self._between(before, now, after, balls.get(now.number, NO_BOXES))
            for before, now, after in batch
        ]

    def _find_balls(self, batch: list[tuple[_Sample, _Sample, _Sample]]) -> dict[int, Boxes]:
        """By their numbers, for the samples in which it is sought."""
        numbers, pictures, changes, windows = [], [], [], []
        for before, now, after in batch:
            assert before.row and after.row
            window = ball_window(before.row[0], after.row[0], now.moment.aspect)
            if window is not None:
                numbers.append(now.number)
                pictures.append(now.moment.picture)
                changes.append(now.moment.change())
                windows.append(_down_to(now.area, window))
        found = self._court.find_balls(pictures, changes, windows) if numbers else []
        return dict(zip(numbers, found, strict=True))

    def _between(self, before: _Sample, now: _Sample, after: _Sample, balls: Boxes) -> Detected:
        assert before.row and after.row
        first, middle, last = self._index.source_time[[before.number, now.number, after.number]]
        if middle in (first, last):
            return before.row if middle == first else after.row
        share = (middle - first) / (last - first)
        return between_keys(now.moment.picture, balls, before.row, after.row, share)


def record_key(picture: np.ndarray, boxes: Boxes, grid: tuple[int, int]) -> Detected:
    return record_detections(picture, boxes), ClassMap(shrink_map(boxes.class_map, *grid[::-1]))


def _down_to(area: Area | None, window: np.ndarray) -> np.ndarray:
    """The ball flies above distant players, but what moves below them is the stands."""
    return np.minimum(window, [1, 1, 1, area.bottom]) if area else window
