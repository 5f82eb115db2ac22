"""Video -> `clips.h5`: features over time, for event proposals."""

from pathlib import Path

from courtside.cache.records import Clips
from courtside.cache.store import write_cache
from courtside.perception.clips import clip_spans
from courtside.perception.encoders.kinds import ImageEncoder, VideoEncoder
from courtside.perception.features import FeatureMaps
from courtside.settings.clips import DEFAULT_ENCODER, ClipSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.video.reader import SampledVideo


def clips(
    video: Path,
    frames: Path,
    output: Path,
    settings: ClipSettings = ClipSettings(),
    compute: Compute = Compute(),
    receipt: Path | None = None,
) -> None:
    """`receipt` is what `fetch_encoder` wrote. Without it, the user's cache says which weights."""
    source, encoder = SampledVideo(video, frames), _encoder(settings, compute, receipt)
    fps = source.header.fps
    # It takes two samples to see a change.
    length, stride = max(round(settings.length * fps), 2), max(round(settings.stride * fps), 1)
    spans = clip_spans(len(source.time), length, stride)
    time = (source.time[spans[:, 0]] + source.time[spans[:, 1] - 1]) / 2
    # The other encoders scale the full picture themselves, each as in its training.
    longest = settings.size if settings.encoder == DEFAULT_ENCODER else None
    pictures = source.pictures(longest, compute.threads)
    with write_cache(output, derive(source.header, "clips", settings=settings), time) as cache:
        cache.stream(map(Clips, encoder(pictures, spans)))
        cache.note(backend=str(encoder))


def _encoder(
    settings: ClipSettings, compute: Compute, receipt: Path | None
) -> ImageEncoder | VideoEncoder:
    if settings.encoder == DEFAULT_ENCODER and not settings.weights:
        maps = FeatureMaps(4, compute)
        return ImageEncoder(lambda picture: maps(picture).mean((0, 1)), maps.__str__)
    # This imports torch, which the default does without.
    from courtside.perception.encoders.loading import load_encoder

    return load_encoder(settings, compute, receipt)
