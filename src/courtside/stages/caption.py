"""A video's caches and a trained model -> its captions, as JSON, WebVTT and SRT."""

from pathlib import Path

from courtside.cache.store import Cache
from courtside.corpus.captions import Captions
from courtside.devices import torch_device
from courtside.report.subtitles import write_all_formats
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.captioning import DenseCaptions
from courtside.training.examples import VideoFeatures
from courtside.training.narration import narrate


def caption(
    features: Path,
    checkpoint: Path,
    output: Path,
    settings: CaptionSettings = CaptionSettings(),
    compute: Compute = Compute(),
) -> None:
    """`features` is one video's folder of caches. The subtitles are written beside `output`."""
    trained, name = Checkpoint.load(checkpoint), features.name
    duration = Cache(features / "clips.h5").header.duration
    if trained.name == "dense":
        durations = {name: round(duration, 3)}
        captioner = DenseCaptions(trained, features.parent, durations, settings, compute)
        [(_, events)] = captioner.short_lists()
    else:
        trained.model.to(torch_device(compute.device))
        events = narrate(trained, VideoFeatures(features), settings)
    write_all_formats(output, Captions(name, duration, trained.name, events))
