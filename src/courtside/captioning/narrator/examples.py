"""From a video's caches to the narrator's examples."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset

from courtside.basketball.events import Event
from courtside.cache.labels import OTHER_SIDE
from courtside.cache.records import Clips, Descriptors, Regions
from courtside.cache.store import Cache
from courtside.captioning.narrator.batch import Example
from courtside.captioning.segments import segments_of
from courtside.corpus.annotations import Annotation
from courtside.corpus.vocabulary import Vocabulary

log = logging.getLogger(__name__)

STRETCH_SECONDS = 30.0
"""Longer videos are read in stretches of about this many seconds, so that memory stays flat."""

SAMPLES_IN_MEMORY = 8000
"""Of each split, kept from epoch to epoch: about 500 MB."""


class VideoFeatures:
    """The three caches that the narrator reads."""

    def __init__(self, folder: Path) -> None:
        self.descriptors = Cache(folder / "descriptors.h5")
        self.regions = Cache(folder / "regions.h5")
        self.clips = Cache(folder / "clips.h5")
        self.duration, self.fps = self.descriptors.header.duration, self.descriptors.header.fps
        stride = self.clips.header.settings["settings"]["stride"]
        self.clip_step = max(round(stride * self.fps), 1) / self.fps

    def stretches(self, events: Sequence[Event] = ()) -> list[tuple[float, float]]:
        """Nearly equal parts of the video. Each starts on a clip, between events if it can."""
        parts = max(round(self.duration / STRETCH_SECONDS), 1)
        starts, ends = segments_of(events).numpy().T
        most = int(STRETCH_SECONDS / 4 / self.clip_step)
        reach = np.arange(-most, most + 1)
        edges = [0.0]
        for part in range(1, parts):
            nearby = (
                round(part * len(self.clips.time) / parts)
                + reach[np.abs(reach).argsort(kind="stable")]
            )
            times = nearby[:, None] * self.clip_step
            severed = np.minimum(times - starts, ends - times).clip(0).sum(1)
            edges.append(float(times[severed.round(3).argmin(), 0]))
        return list(pairwise([*edges, self.duration]))

    def annotated_stretches(self, annotation: Annotation) -> Iterator[tuple[float, float]]:
        """What was annotated of each stretch. Only that may teach that nothing happens."""
        annotated = replace(annotation, duration=self.duration).stretches()
        for stretch, known in product(self.stretches(annotation.events), annotated):
            start, end = max(stretch[0], known[0]), min(stretch[1], known[1])
            clip = min(int(start / self.clip_step + 1e-3), len(self.clips.time) - 1)
            if start < end:
                yield clip * self.clip_step, end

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
            (video, start, end, _events_in(annotation.events, start, end))
            for video, caches in self.videos.items()
            for annotation in annotations[video].apart()
            for start, end in caches.annotated_stretches(annotation)
        ]
        self._vocabulary, self._augment = vocabulary, augment
        samples = [(end - start) * self.videos[v].fps for v, start, end, _ in self.stretches]
        self._load = lru_cache(int(SAMPLES_IN_MEMORY / max(samples, default=1)))(self._read)

    def __len__(self) -> int:
        return len(self.stretches)

    def __getitem__(self, index: int) -> Example:
        example = self._load(index)
        if self._augment:
            return replace(example, skeletons=jitter_camera(example.skeletons))
        return example

    def _read(self, index: int) -> Example:
        video, start, end, events = self.stretches[index]
        example = self.videos[video].example(start, end)
        if not events:
            return example
        words = [torch.tensor(self._vocabulary.encode(event.sentence)) for event in events]
        return replace(
            example, segments=segments_of(events), words=pad_sequence(words, batch_first=True)
        )


def _events_in(events: Sequence[Event], start: float, end: float) -> list[Event]:
    inside = [event for event in events if start <= event.middle < end]
    for event in inside:
        if min(event.end, end) - max(event.start, start) < 0.8 * (event.end - event.start):
            log.warning(
                "The event from %g to %g s is learned only in part, because the narrator reads "
                "about %g s at a time: %s", event.start, event.end, STRETCH_SECONDS, event.sentence,
            )  # fmt: skip
    return [
        replace(e, start=max(e.start, start) - start, end=min(e.end, end) - start) for e in inside
    ]


def jitter_camera(skeletons: torch.Tensor) -> torch.Tensor:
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
