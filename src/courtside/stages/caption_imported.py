"""Imported features and a trained model -> every video's captions, in one job."""

from collections.abc import Sequence
from pathlib import Path

from courtside.corpus.captions import Captions, file_stem
from courtside.corpus.manifest import usable_durations
from courtside.corpus.predictions import write_predictions
from courtside.report.subtitles import write_all_formats
from courtside.settings.data import ImportedFeatures
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.captioning import DenseCaptions


def caption_imported(
    features: ImportedFeatures,
    videos: Path,
    checkpoint: Path,
    captions: Path,
    output: Path,
    only: Sequence[Path] | None = None,
    settings: CaptionSettings = CaptionSettings(),
    compute: Compute = Compute(),
    trusted: str | None = None,
) -> None:
    """`captions` is a folder. `only` narrows the videos to those in some annotation files."""
    trained, durations = Checkpoint.load(checkpoint, trusted), usable_durations(videos, only)
    said = dict(DenseCaptions(trained, features, durations, settings, compute).short_lists())
    captions.mkdir(parents=True, exist_ok=True)
    for video, events in said.items():
        path = captions / f"{file_stem(video)}.json"
        write_all_formats(path, Captions(video, durations[video], trained.name, events))
    write_predictions(output, said)
