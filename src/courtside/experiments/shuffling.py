"""The control in which every video has the features of another.

Moving the events is the same as moving the features, and works for any model and any caches.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from courtside.corpus.annotations import Annotation, any_timed
from courtside.corpus.events import Event

EventsByVideo = Mapping[str, Sequence[Event]]


class Shuffle:
    def __init__(self, durations: Mapping[str, float]) -> None:
        """The videos form one ring, so none keeps its own features unless it is alone."""
        videos = np.random.default_rng(0).permutation(sorted(durations)).tolist()
        self._lender = dict(zip(videos, videos[1:] + videos[:1], strict=True))
        self._durations = durations

    def there(self, events: EventsByVideo) -> dict[str, list[Event]]:
        """Each video's events, at the same shares of the video that lends it its features."""
        return {to: self._moved(events[own], own, to) for own, to in self._lender.items()}

    def back(self, events: EventsByVideo) -> dict[str, list[Event]]:
        return {own: self._moved(events[to], to, own) for own, to in self._lender.items()}

    def _moved(self, events: Sequence[Event], source: str, target: str) -> list[Event]:
        scale = self._durations[target] / self._durations[source]
        return [replace(e, start=e.start * scale, end=e.end * scale) for e in events]


def shuffled(annotations: Mapping[str, Annotation]) -> dict[str, Annotation]:
    shuffle = Shuffle({video: own.duration or 0.0 for video, own in annotations.items()})
    moved = shuffle.there({video: own.events for video, own in annotations.items()})
    timed = any_timed(annotations.values())
    return {
        video: replace(own, events=tuple(moved[video]), timed=timed or not moved[video])
        for video, own in annotations.items()
    }
