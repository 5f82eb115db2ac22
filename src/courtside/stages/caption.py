"""A video's caches and a trained model -> its captions, as JSON, WebVTT and SRT."""

import logging
from collections.abc import Sequence
from pathlib import Path

from courtside.cache.store import Cache
from courtside.corpus.captions import Captions
from courtside.corpus.events import Event, delayed
from courtside.devices import torch_device
from courtside.loaded import kept_loaded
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
    trained, name = _load(checkpoint), features.name
    timed = "frames.h5" if trained.name == "geometry" else "clips.h5"
    header, warnings = Cache(features / timed).header, list[str]()
    events: Sequence[Event]
    if trained.name == "dense":
        durations = {name: round(header.duration, 3)}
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
    end, events = header.start + header.duration, delayed(events, header.start)
    write_all_formats(output, Captions(name, end, trained.name, events, warnings))


_load = kept_loaded(Checkpoint.load)
