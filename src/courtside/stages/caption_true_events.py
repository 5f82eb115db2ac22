"""Sentences for the annotated events themselves, which judge the words apart from the proposals."""

from pathlib import Path

from courtside.corpus.annotations import read_annotations
from courtside.corpus.manifest import usable_durations
from courtside.corpus.predictions import write_predictions
from courtside.devices import torch_device
from courtside.settings.data import ImportedFeatures
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.captioning import DenseCaptions
from courtside.training.examples import VideoFeatures
from courtside.training.geometry import narration as geometry
from courtside.training.geometry.scenes import VideoScenes
from courtside.training.narration import describe_events


def caption_true_events(
    features: Path | ImportedFeatures,
    videos: Path,
    annotations: Path,
    checkpoint: Path,
    output: Path,
    settings: CaptionSettings = CaptionSettings(),
    compute: Compute = Compute(),
) -> None:
    trained, durations = Checkpoint.load(checkpoint), usable_durations(videos, [annotations])
    events = {name: own.events for name, own in read_annotations(annotations).items()}
    if trained.name == "dense":
        captioner = DenseCaptions(trained, features, durations, settings, compute)
        write_predictions(output, captioner.describe(events))
        return
    assert isinstance(features, Path)
    model, described = trained.model.to(torch_device(compute.device)), {}
    for name in durations:
        if trained.name == "geometry":
            scenes = VideoScenes(features / name)
            described[name] = geometry.describe_events(trained, scenes, events[name], settings)
            continue
        trained.check_fits((video := VideoFeatures(features / name)).layout, name)
        described[name] = describe_events(model, trained.vocabulary, video, events[name], settings)
    write_predictions(output, described)
