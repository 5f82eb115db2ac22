"""From scenes and their events to the geometry narrator's examples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset

from courtside.basketball.events import Play
from courtside.captioning.segments import is_annotated, segments_of
from courtside.corpus.annotations import Annotation
from courtside.corpus.english import as_play, reconcile, without_kits
from courtside.corpus.vocabulary import Vocabulary
from courtside.narration.batch import UNKNOWN, Example, encode_facts
from courtside.narration.cues import NEIGHBOURS, read_scene
from courtside.narration.scenes import FPS, VideoScenes
from courtside.narration.settings import GeometrySettings
from courtside.perception.scene import Scene

PART_SAMPLES = 150
"""Longer camera shots are learned from in parts of about this many samples."""


def make_example(
    scene: Scene,
    settings: GeometrySettings,
    vocabulary: Vocabulary,
    events: Sequence[Play] = (),
    holder: np.ndarray | None = None,
) -> Example:
    """`holder` is the slot of whoever truly has the ball, which only a simulation knows."""
    inputs = read_scene(scene, settings.cues, settings.skeletons)
    truth = np.full(len(scene), UNKNOWN)
    if holder is not None:
        holds = (inputs.slot == holder[:, None]) & (inputs.slot >= 0)
        truth = np.where(holds.any(1), holds.argmax(1), NEIGHBOURS)
    words = [torch.tensor(vocabulary.encode(event.sentence)) for event in events]
    facts = [encode_facts(event.facts) for event in events]
    return Example(
        play=torch.from_numpy(inputs.play),
        players=torch.from_numpy(inputs.players),
        skeletons=torch.from_numpy(inputs.skeletons),
        real=torch.ones(len(scene), dtype=torch.bool),
        annotated=torch.ones(len(scene), dtype=torch.bool),
        holder=torch.from_numpy(truth),
        segments=segments_of(events),
        facts=torch.tensor(facts, dtype=torch.long).reshape(-1, 3),
        words=pad_sequence(words, batch_first=True) if words else torch.zeros(0, 1).long(),
    )


def as_lessons(annotations: Mapping[str, Annotation]) -> dict[str, Annotation]:
    """Each event as a play. The network sees no teams or colours, so the words lose them."""
    lessons = {}
    for video, annotation in annotations.items():
        plays = reconcile([as_play(event) for event in annotation.events])
        events = tuple(replace(play, sentence=without_kits(play.sentence)) for play in plays)
        lessons[video] = replace(annotation, events=events)
    return lessons


class AnnotatedScenes(Dataset):
    """The camera shots of annotated videos. With `augment`, half of the readings are mirrored."""

    def __init__(
        self,
        features: Path,
        annotations: Mapping[str, Annotation],
        settings: GeometrySettings,
        vocabulary: Vocabulary,
        *,
        augment: bool,
    ) -> None:
        self.videos = {video: VideoScenes(features / video) for video in annotations}
        self._parts = [
            (video, slice(part[0], part[-1] + 1))
            for video, scenes in self.videos.items()
            for camera_shot in scenes.camera_shots
            for part in _split(np.arange(camera_shot.start, camera_shot.stop))
            if is_annotated(annotations[video], part / FPS).any()
        ]
        self._annotations, self._settings = annotations, settings
        self._vocabulary, self._augment = vocabulary, augment

    def __len__(self) -> int:
        return len(self._parts)

    def __getitem__(self, index: int) -> Example:
        video, samples = self._parts[index]
        scene = self.videos[video].read(samples, self._settings)
        annotation = self._annotations[video]
        start, end = samples.start / FPS, samples.stop / FPS
        events = [
            replace(as_play(event), start=event.start - start, end=event.end - start)
            for event in annotation.events
            if start <= event.middle < end
        ]
        if self._augment and torch.rand(()) < 0.5:
            scene = scene.mirrored()
        example = make_example(scene, self._settings, self._vocabulary, events)
        times = np.arange(samples.start, samples.stop) / FPS
        return replace(example, annotated=torch.from_numpy(is_annotated(annotation, times)))

    def fingerprints(self) -> list[str]:
        return sorted(video.header.fingerprint for video in self.videos.values())


def _split(samples: np.ndarray) -> list[np.ndarray]:
    return np.array_split(samples, max(round(len(samples) / PART_SAMPLES), 1))
