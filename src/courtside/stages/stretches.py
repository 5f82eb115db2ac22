"""Working only between a video's breaks, on each stretch as if it were a video of its own."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, repeat

import numpy as np

from courtside.cache.records import Frames
from courtside.cache.store import Row
from courtside.cache.timeline import runs
from courtside.video.reader import SampledVideo, View


@dataclass(frozen=True)
class Stretches:
    """No picture beyond a break is read ahead, so none pile up for those who read the break too."""

    source: SampledVideo
    longest: int
    first_sample: Callable[[Frames, int], int]
    """A stretch's index and a row of it -> the first sample that the rows from there rest on."""
    rows_of: Callable[[Frames, Iterator[np.ndarray], int], Iterable[Row]]
    """That index, all pictures from that sample on, and the row -> the rows from there."""
    blank: Row
    """For each sample of a break."""

    def view(self, row: int) -> View:
        samples = [np.array(self._needed(stretch, row), int) for stretch in self._from(row)]
        return self.source.view_of(np.concatenate(samples), self.longest)

    def rows(self, pictures: Iterator[np.ndarray], row: int) -> Iterator[Row]:
        for stretch in self._from(row):
            first = max(row, stretch.start)
            if needed := self._needed(stretch, row):
                index = self.source.index[stretch]
                yield from self.rows_of(index, islice(pictures, len(needed)), first - stretch.start)
            else:
                yield from repeat(self.blank, stretch.stop - first)

    def _from(self, row: int) -> list[slice]:
        return [stretch for stretch in runs(self.source.is_break) if stretch.stop > row]

    def _needed(self, stretch: slice, row: int) -> range:
        if self.source.is_break[stretch.start]:
            return range(0)
        first = self.first_sample(self.source.index[stretch], max(row - stretch.start, 0))
        return range(stretch.start + first, stretch.stop)
