"""A video, its caches and its captions -> an MP4 that shows them together."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from courtside.cache.records import Entities, Poses
from courtside.cache.store import Cache
from courtside.corpus.captions import read_captions
from courtside.progress import Progress
from courtside.report.overlay import draw_overlay
from courtside.settings.perception import DescriptorSettings
from courtside.settings.run import OverlaySettings
from courtside.settings.section import Compute
from courtside.video.reader import SampledVideo
from courtside.video.writer import write_video


def overlay(
    video: Path,
    frames: Path,
    entities: Path,
    poses: Path,
    output: Path,
    captions: Path | None = None,
    settings: OverlaySettings = OverlaySettings(),
    descriptors: DescriptorSettings = DescriptorSettings(),
    compute: Compute = Compute(),
) -> None:
    """It holds the sampled frames only: exactly what the models saw."""
    source = SampledVideo(video, frames)
    events = read_captions(captions).events if captions else []

    def caption_at(time: float) -> str:
        return next(
            (event.sentence for event in reversed(events) if event.start <= time < event.end), ""
        )

    samples = zip(
        source.header.start + source.time,
        source.pictures(settings.size, compute.threads),
        Cache(entities).samples(Entities),
        Cache(poses).samples(Poses),
        strict=True,
    )
    progress = Progress(f"overlay of {video.name}", len(source.time))

    def pictures() -> Iterator[np.ndarray]:
        for done, (time, picture, people, skeletons) in enumerate(samples):
            progress.reach(done)
            yield draw_overlay(
                picture, people, skeletons.joints, caption_at(time), descriptors.min_confidence
            )

    write_video(output, pictures(), source.header.fps, compute.threads, tagged=True)
