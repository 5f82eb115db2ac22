"""From a video's caches to the narrator's examples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset

from courtside.cache.labels import JOINTS
from courtside.cache.records import Clips, Descriptors, Regions
from courtside.cache.store import Cache
from courtside.captioning.batch import Example
from courtside.corpus.annotations import Annotation
from courtside.corpus.events import Event
from courtside.corpus.vocabulary import Vocabulary

STRETCH = 30.0
"""Longer videos are read in stretches of about this many seconds, so that memory stays flat."""

STRETCHES_IN_MEMORY = 48
OTHER_SIDE = [0, *(joint + (1 if joint % 2 else -1) for joint in range(1, len(JOINTS)))]
"""After the nose, COCO's joints come in pairs of left and right."""


class VideoFeatures:
    """The three caches that the narrator reads."""

    def __init__(self, folder: Path) -> None:
        self.descriptors = Cache(folder / "descriptors.h5")
        self.regions = Cache(folder / "regions.h5")
        self.clips = Cache(folder / "clips.h5")
        self.duration, fps = self.descriptors.header.duration, self.descriptors.header.fps
        self.clip_step = max(round(self.clips.header.settings["settings"]["stride"] * fps), 1) / fps

    @property
    def layout(self) -> dict[str, Any]:
        """What must be the same wherever one model is trained and used."""
        clips = self.clips.header.settings["settings"]
        return {
            "fps": self.descriptors.header.fps,
            "clips.length": clips["length"],
            "clips.stride": clips["stride"],
        }

    def stretches(self) -> list[tuple[float, float]]:
        """Equal parts of the video, each starting on a clip."""
        parts = max(round(self.duration / STRETCH), 1)
        edges = np.round(np.arange(parts) * len(self.clips.time) / parts) * self.clip_step
        return list(pairwise([*edges.tolist(), self.duration]))

    def example(self, start: float, end: float) -> Example:
        """The features from `start`, which must be on a clip, to `end`. It has no true events."""
        samples = self.descriptors.between(start, end)
        first = round(start / self.clip_step)
        clips = slice(first, max(int(np.ceil(end / self.clip_step - 1e-3)), first + 1))
        regions = self.regions.read(Regions, samples)
        return Example(
            time=_floats(self.descriptors.time[samples] - start),
            skeletons=_floats(self.descriptors.read(Descriptors, samples).skeletons),
            regions=_floats(regions.regions),
            present=torch.from_numpy(regions.present),
            clip_time=_floats(self.clips.time[clips] - start),
            clips=_floats(self.clips.read(Clips, clips).features),
            segments=torch.zeros(0, 2),
            words=torch.zeros(0, 1, dtype=torch.long),
        )


def _floats(values: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(values).float()


class NarratorExamples(Dataset):
    """Annotated videos, a stretch at a time. An event belongs to the one that holds its middle."""

    def __init__(
        self,
        features: Path,
        annotations: Mapping[str, Annotation],
        vocabulary: Vocabulary,
        *,
        augment: bool,
    ) -> None:
        self.videos = {video: VideoFeatures(features / video) for video in annotations}
        self.stretches = [
            (video, start, end, _events_in(annotations[video].events, start, end))
            for video, caches in self.videos.items()
            for start, end in caches.stretches()
        ]
        self._vocabulary, self._augment = vocabulary, augment
        self._load = lru_cache(STRETCHES_IN_MEMORY)(self._read)

    def __len__(self) -> int:
        return len(self.stretches)

    def __getitem__(self, index: int) -> Example:
        example = self._load(index)
        return replace(example, skeletons=vary(example.skeletons)) if self._augment else example

    def _read(self, index: int) -> Example:
        video, start, end, events = self.stretches[index]
        example = self.videos[video].example(start, end)
        if not events:
            return example
        words = [torch.tensor(self._vocabulary.encode(event.sentence)) for event in events]
        return replace(
            example, segments=segments_of(events), words=pad_sequence(words, batch_first=True)
        )


def segments_of(events: Sequence[Event]) -> torch.Tensor:
    return torch.tensor(
        [[event.start, event.end] for event in events], dtype=torch.float32
    ).reshape(-1, 2)


def _events_in(events: Sequence[Event], start: float, end: float) -> list[Event]:
    return [
        replace(event, start=max(event.start, start) - start, end=min(event.end, end) - start)
        for event in events
        if start <= (event.start + event.end) / 2 < end
    ]


def vary(skeletons: torch.Tensor) -> torch.Tensor:
    """The same play from a camera that is mirrored, zoomed and shifted at random."""
    mirrored = bool(torch.rand(()) < 0.5)
    scale = torch.empty(()).uniform_(0.75, 1.3) * torch.tensor([-1.0 if mirrored else 1.0, 1.0])
    middle = 0.5 + torch.empty(2).uniform_(-0.1, 0.1)
    if mirrored:
        skeletons = skeletons[:, :, OTHER_SIDE]
    joint, centre, flow, ball, rest = skeletons.split(2, -1)

    def moved(points: torch.Tensor) -> torch.Tensor:
        # Zero stands for a missing joint or an unseen ball, and must stay zero.
        return ((points - 0.5) * scale + middle) * points.any(-1, keepdim=True)

    return torch.cat([moved(joint), moved(centre), flow * scale, moved(ball), rest], -1)
