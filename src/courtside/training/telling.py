"""One way to run a trained model of any kind over videos."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from courtside.captioning.geometry.narrator import GeometryNarrator
from courtside.captioning.narrator import Narrator
from courtside.corpus.events import Event, whole_clips
from courtside.devices import torch_device
from courtside.settings.data import ImportedFeatures
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training import narration
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.captioning import DenseCaptions, Found
from courtside.training.examples import VideoFeatures
from courtside.training.geometry import narration as geometry
from courtside.training.geometry.scenes import VideoScenes


class NarratorCaptions:
    """The same methods as `DenseCaptions`, for a narrator. It takes one video at a time."""

    def __init__(
        self,
        trained: Checkpoint[Any],
        features: Path,
        durations: Mapping[str, float],
        settings: CaptionSettings,
    ) -> None:
        self._trained, self._durations, self._settings = trained, durations, settings
        self._folders = [features / video for video in durations]

    def short_lists(self) -> Found:
        if not self._trained.model.shape.timed:
            yield from self.describe(whole_clips(self._durations))
            return
        for folder in self._folders:
            yield folder.name, narration.narrate(self._trained, self._open(folder), self._settings)

    def describe(self, events: Mapping[str, Sequence[Event]]) -> Found:
        model, vocabulary = self._trained.model, self._trained.vocabulary
        for folder in self._folders:
            video, own = self._open(folder), events[folder.name]
            said = narration.describe_events(model, vocabulary, video, own, self._settings)
            yield folder.name, said

    def _open(self, folder: Path) -> VideoFeatures:
        self._trained.check_fits((video := VideoFeatures(folder)).layout, folder.name)
        return video


class GeometryCaptions(NarratorCaptions):
    warnings: list[str]
    """About the video that `short_lists` gave last."""

    def short_lists(self) -> Found:
        for folder in self._folders:
            told, self.warnings = geometry.narrate(
                self._trained, VideoScenes(folder), self._settings
            )
            yield folder.name, list(told)

    def describe(self, events: Mapping[str, Sequence[Event]]) -> Found:
        for folder in self._folders:
            video, own = VideoScenes(folder), events[folder.name]
            yield folder.name, geometry.describe_events(self._trained, video, own, self._settings)


def open_teller(
    trained: Checkpoint[Any],
    features: Path | ImportedFeatures,
    durations: Mapping[str, float],
    settings: CaptionSettings,
    compute: Compute,
) -> DenseCaptions | NarratorCaptions:
    """For the videos of `durations`. `features` as a path holds a folder of caches for each."""
    if not isinstance(trained.model, Narrator | GeometryNarrator):
        return DenseCaptions(trained, features, durations, settings, compute)
    assert isinstance(features, Path)
    trained.model.to(torch_device(compute.device))
    kind = NarratorCaptions if isinstance(trained.model, Narrator) else GeometryCaptions
    return kind(trained, features, durations, settings)
