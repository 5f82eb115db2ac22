"""Sentences for the annotated events themselves, which judge the words apart from the proposals."""

from pathlib import Path

from courtside.corpus.annotations import read_annotations
from courtside.corpus.manifest import usable_durations
from courtside.corpus.predictions import write_predictions
from courtside.settings.data import ImportedFeatures
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.telling import open_teller


def caption_true_events(
    features: Path | ImportedFeatures,
    videos: Path,
    annotations: Path,
    checkpoint: Path,
    output: Path,
    settings: CaptionSettings = CaptionSettings(),
    compute: Compute = Compute(),
    trusted: str | None = None,
) -> None:
    trained = Checkpoint.load(checkpoint, trusted)
    durations = usable_durations(videos, [annotations])
    events = {name: own.events for name, own in read_annotations(annotations).items()}
    teller = open_teller(trained, features, durations, settings, compute)
    write_predictions(output, teller.describe(events))
