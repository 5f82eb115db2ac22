"""Sentences for the annotated events themselves, which judge the words apart from the proposals."""

from pathlib import Path

from courtside.corpus.annotations import read_annotations
from courtside.corpus.manifest import read_manifest
from courtside.corpus.predictions import write_predictions
from courtside.devices import torch_device
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.examples import VideoFeatures
from courtside.training.narration import describe_events


def caption_true_events(
    features: Path,
    videos: Path,
    annotations: Path,
    checkpoint: Path,
    output: Path,
    settings: CaptionSettings = CaptionSettings(),
    compute: Compute = Compute(),
) -> None:
    trained = Checkpoint.load(checkpoint)
    model = trained.model.to(torch_device(compute.device))
    usable = {row.id for row in read_manifest(videos) if row.usable}
    described = {}
    for name, annotation in read_annotations(annotations).items():
        if name in usable:
            trained.check_fits(video := VideoFeatures(features / name))
            described[name] = describe_events(
                model, trained.vocabulary, video, annotation.events, settings
            )
    write_predictions(output, described)
