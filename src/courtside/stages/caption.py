"""A video's caches and a trained model -> its captions, as JSON, WebVTT and SRT."""

from pathlib import Path

from courtside.corpus.captions import Captions, write_captions
from courtside.devices import torch_device
from courtside.report.subtitles import write_subtitles
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.examples import VideoFeatures
from courtside.training.narration import (
    describe_events,
    events_with_play,
    part_neighbours,
    propose_events,
)


def caption(
    features: Path,
    checkpoint: Path,
    output: Path,
    settings: CaptionSettings = CaptionSettings(),
    compute: Compute = Compute(),
) -> None:
    """`features` is one video's folder of caches. The subtitles are written beside `output`."""
    trained, video = Checkpoint.load(checkpoint), VideoFeatures(features)
    trained.check_fits(video)
    model = trained.model.to(torch_device(compute.device))
    threshold = trained.threshold if settings.threshold is None else settings.threshold
    events = [event for event in propose_events(model, video) if (event.score or 0) >= threshold]
    events = part_neighbours(events_with_play(video, events, needs_ball=settings.needs_ball))
    events = describe_events(model, trained.vocabulary, video, events, settings)
    write_captions(output, Captions(features.name, video.duration, "narrator", events))
    for ending in (".vtt", ".srt"):
        write_subtitles(output.with_suffix(ending), events)
