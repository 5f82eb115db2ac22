"""A video's caches and a trained model -> its captions, as JSON, WebVTT and SRT."""

import logging
from pathlib import Path

from courtside.cache.store import Cache
from courtside.corpus.captions import Captions
from courtside.corpus.events import delayed
from courtside.loaded import kept_loaded
from courtside.report.subtitles import write_all_formats
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.telling import GeometryCaptions, open_teller

log = logging.getLogger(__name__)


def caption(
    features: Path,
    checkpoint: Path,
    output: Path,
    settings: CaptionSettings = CaptionSettings(),
    compute: Compute = Compute(),
    trusted: str | None = None,
) -> None:
    """`features` is one video's folder of caches. The subtitles are written beside `output`."""
    trained, name = _load(checkpoint, trusted), features.name
    header = Cache(features / ("frames.h5" if trained.name == "geometry" else "clips.h5")).header
    durations = {name: round(header.duration, 3)}
    teller = open_teller(trained, features.parent, durations, settings, compute)
    [(_, told)] = teller.short_lists()
    warnings = teller.warnings if isinstance(teller, GeometryCaptions) else []
    for warning in warnings:
        log.warning("%s: %s", name, warning)
    end, events = header.start + header.duration, delayed(told, header.start)
    write_all_formats(output, Captions(name, end, trained.name, events, warnings))


_load = kept_loaded(Checkpoint.load)
