"""Video -> `clips.h5`: features over time, for event proposals."""

from pathlib import Path

from courtside.cache.records import Clips
from courtside.cache.store import write_cache
from courtside.perception.clips import clip_features, clip_spans
from courtside.perception.features import FeatureMaps
from courtside.settings.clips import ClipSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.video.reader import SampledVideo


def clips(
    video: Path,
    frames: Path,
    output: Path,
    settings: ClipSettings = ClipSettings(),
    compute: Compute = Compute(),
) -> None:
    source, features = SampledVideo(video, frames), FeatureMaps(4, compute)
    fps = source.header.fps
    # It takes two samples to see a change.
    length, stride = max(round(settings.length * fps), 2), max(round(settings.stride * fps), 1)
    spans = clip_spans(len(source.time), length, stride)
    time = (source.time[spans[:, 0]] + source.time[spans[:, 1] - 1]) / 2
    pictures = source.pictures(settings.size, compute.threads)
    embeddings = (features(picture).mean((0, 1)) for picture in pictures)
    with write_cache(output, derive(source.header, "clips", settings=settings), time) as cache:
        cache.stream(map(Clips, clip_features(embeddings, spans)))
        cache.note(backend=str(features))
