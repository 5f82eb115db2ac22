"""A video's caches and a trained model -> its captions, as JSON, WebVTT and SRT."""

import logging
from collections.abc import Sequence
from pathlib import Path

from courtside.cache.store import Cache
from courtside.corpus.captions import Captions
from courtside.corpus.events import Event
from courtside.devices import torch_device
from courtside.report.subtitles import write_all_formats
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.captioning import DenseCaptions
from courtside.training.examples import VideoFeatures
from courtside.training.geometry import narration as geometry
from courtside.training.geometry.scenes import VideoScenes
from courtside.training.narration import narrate

log = logging.getLogger(__name__)


def caption(
    features: Path,
    checkpoint: Path,
    output: Path,
    settings: CaptionSettings = CaptionSettings(),
    compute: Compute = Compute(),
) -> None:
    """`features` is one video's folder of caches. The subtitles are written beside `output`."""
    trained, name = Checkpoint.load(checkpoint), features.name
    timed = "frames.h5" if trained.name == "geometry" else "clips.h5"
    duration, warnings = Cache(features / timed).header.duration, list[str]()
    events: Sequence[Event]
    if trained.name == "dense":
        durations = {name: round(duration, 3)}
        captioner = DenseCaptions(trained, features.parent, durations, settings, compute)
        [(_, events)] = captioner.short_lists()
    elif trained.name == "geometry":
        trained.model.to(torch_device(compute.device))
        events, warnings = geometry.narrate(trained, VideoScenes(features), settings)
    else:
        trained.model.to(torch_device(compute.device))
        events = narrate(trained, VideoFeatures(features), settings)
    for warning in warnings:
        log.warning("%s: %s", name, warning)
    write_all_formats(output, Captions(name, duration, trained.name, events, warnings))
