"""From a video's caches to the narrator's examples."""

import logging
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

from courtside.cache.labels import OTHER_SIDE
from courtside.cache.records import Clips, Descriptors, Regions
from courtside.cache.store import Cache, Header
from courtside.captioning.batch import Example
from courtside.corpus.annotations import Annotation
from courtside.corpus.events import Event
from courtside.corpus.vocabulary import Vocabulary

log = logging.getLogger(__name__)

STRETCH = 30.0
"""Longer videos are read in stretches of about this many seconds, so that memory stays flat."""

SAMPLES_IN_MEMORY = 8000
"""Of each split, kept from epoch to epoch: about 500 MB."""


def clip_layout(header: Header) -> dict[str, Any]:
    """The settings that made a `clips.h5`, by their dotted names."""
    settings = header.settings["settings"]
    return {"fps": header.fps} | {f"clips.{name}": value for name, value in settings.items()}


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
        regions = self.regions.header.settings["settings"]
        return clip_layout(self.clips.header) | {"regions.size": regions["size"]}

    def stretches(self, events: Sequence[Event] = ()) -> list[tuple[float, float]]:
        """Nearly equal parts of the video. Each starts on a clip, between events if it can."""
        parts = max(round(self.duration / STRETCH), 1)
        starts, ends = segments_of(events).numpy().T
        reach = np.arange(-int(STRETCH / 4 / self.clip_step), int(STRETCH / 4 / self.clip_step) + 1)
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
            (video, start, end, _events_in(said.events, start, end))
            for video, caches in self.videos.items()
            for said in annotations[video].apart()
            for start, end in caches.stretches(said.events)
        ]
        self._vocabulary, self._augment = vocabulary, augment
        samples = [
            (end - start) * self.videos[v].layout["fps"] for v, start, end, _ in self.stretches
        ]
        self._load = lru_cache(int(SAMPLES_IN_MEMORY / max(samples, default=1)))(self._read)

    def __len__(self) -> int:
        return len(self.stretches)

    def __getitem__(self, index: int) -> Example:
        example = self._load(index)
        return replace(example, skeletons=vary(example.skeletons)) if self._augment else example

    def fingerprints(self) -> list[str]:
        return sorted(video.clips.header.fingerprint for video in self.videos.values())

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
    own = [event for event in events if start <= (event.start + event.end) / 2 < end]
    for event in own:
        if min(event.end, end) - max(event.start, start) < 0.8 * (event.end - event.start):
            log.warning(
                "The event from %g to %g s is learned only in part, because the narrator reads "
                "about %g s at a time: %s", event.start, event.end, STRETCH, event.sentence,
            )  # fmt: skip
    return [replace(e, start=max(e.start, start) - start, end=min(e.end, end) - start) for e in own]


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
