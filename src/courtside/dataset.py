"""A run's caches as a torch `Dataset`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.utils.data import Dataset

from courtside.api import RECORDS, Features, File, open_features
from courtside.basketball.events import Event
from courtside.corpus.annotations import read_annotations
from courtside.corpus.manifest import usable_durations
from courtside.errors import CourtsideError


class FeatureDataset(Dataset):
    """Each item is a stretch of one video: its `video`, `start`, `end`, `time` and the `records`.

    Records are dicts of tensors, with time first. No file stays open, so any number of workers
    can read.
    """

    def __init__(
        self,
        results: File,
        records: Sequence[str] = ("descriptors",),
        *,
        seconds: float | None = None,
        split: str | None = None,
    ) -> None:
        """Items are whole videos, or windows of `seconds`, which batch without padding.

        With a `split`, they are its annotated events and have their `sentence`. `seconds` then
        gives a window around each event's middle. Videos shorter than a window are left out.
        """
        folder, self._records = Path(results), list(records)
        needed = [folder / "videos.tsv"]
        if split:
            needed.append(folder / f"splits/{split}.json")
        if lacking := [path for path in needed if not path.exists()]:
            raise CourtsideError(f"{lacking[0]} does not exist. Name a run's `results` folder.")
        if unknown := [name for name in records if name not in RECORDS]:
            raise CourtsideError(
                f"There is no record `{unknown[0]}`. Records: {', '.join(RECORDS)}."
            )
        annotations = read_annotations(needed[1]) if split else {}
        self._items: list[tuple[Features, dict[str, str]]] = []
        for video in usable_durations(needed[0], needed[1:]):
            features = open_features(folder / "features" / video)
            samples, fps = len(features.time), features.header.fps
            window = max(round(seconds * fps), 1) if seconds else None
            events = annotations[video].events if split else None
            self._items += [
                (features.between(first / fps, after / fps), {"video": video} | labels)
                for first, after, labels in _spans(samples, fps, window, events)
            ]

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> dict[str, Any]:
        features, about = self._items[index]
        item = {"start": features.start, "end": features.end, "time": torch.tensor(features.time)}
        for name in self._records:
            item[name] = {k: torch.from_numpy(v) for k, v in vars(getattr(features, name)).items()}
        return about | item


def _spans(
    samples: int, fps: float, window: int | None, events: Sequence[Event] | None
) -> Iterator[tuple[int, int, dict[str, str]]]:
    length = window or samples
    if events is None:
        yield from ((n, n + length, {}) for n in range(0, samples - length + 1, length))
    for event in events if events and length <= samples else ():
        first, after = min(round(event.start * fps), samples - 1), round(event.end * fps)
        if window:
            first = min(max((first + after - window) // 2, 0), samples - window)
            after = first + window
        yield first, max(after, first + 1), {"sentence": event.sentence}
