"""A trained dense captioner or baseline -> long, ranked lists of events, for benchmarks."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from courtside.corpus.events import delayed
from courtside.corpus.manifest import usable_durations
from courtside.corpus.predictions import write_predictions
from courtside.settings.data import ImportedFeatures
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.captioning import DenseCaptions


def rank(
    features: Path | ImportedFeatures,
    videos: Path,
    checkpoint: Path,
    output: Path,
    only: Sequence[Path] | None = None,
    first: int | None = None,
    top: int = 1000,
    overlap: float = 1,
    sentences: bool = True,
    settings: CaptionSettings = CaptionSettings(),
    compute: Compute = Compute(),
    start: float = 0.0,
    trusted: str | None = None,
) -> None:
    """`only` narrows the videos to those in some annotation files, and `first` to so many."""
    durations = dict(islice(usable_durations(videos, only).items(), first))
    trained = Checkpoint.load(checkpoint, trusted)
    captioner = DenseCaptions(trained, features, durations, settings, compute)
    ranked = captioner.ranked(top, overlap, sentences=sentences)
    write_predictions(output, ((v, delayed(own, start)) for v, own in ranked), captioned=sentences)
