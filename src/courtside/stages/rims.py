"""Video -> `rims.h5`: candidates for rims, in some of the samples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from courtside.cache.parts import Parts
from courtside.cache.records import RimCandidates
from courtside.loaded import kept_loaded
from courtside.perception.detector.distance import DISTANT_SIZE
from courtside.perception.hoop.rim_finder import NOT_LOOKED, RimFinder
from courtside.settings.perception import RimSettings
from courtside.settings.section import Compute
from courtside.stages.framing import is_distant
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.threads import in_threads
from courtside.video.looks import Looks
from courtside.video.reader import SampledVideo, View
from courtside.weights.catalog import SHIPPED_RIM_FINDER

_load = kept_loaded(RimFinder)


@PictureStage
def rims(
    video: Path,
    frames: Path,
    output: Path,
    settings: RimSettings = RimSettings(),
    compute: Compute = Compute(),
) -> Work:
    source = SampledVideo(video, frames)
    finder = _load(settings.weights or SHIPPED_RIM_FINDER, compute)
    looks = Looks(source, settings.interval)

    def look(picture: np.ndarray | None) -> RimCandidates:
        return NOT_LOOKED if picture is None else finder(picture)

    def rows(pictures: Iterator[np.ndarray], first: int) -> Iterator[RimCandidates]:
        return in_threads(look, looks.choose(pictures, first), compute.threads)

    def view(first: int) -> View:
        size = max(settings.size, DISTANT_SIZE) if is_distant(source, compute) else settings.size
        return looks.view(size, first)

    header = derive(source.header, "rims", settings=settings)
    parts = Parts(output, header, source.time, [frames, compute.precision])
    return Work(source, parts, view, rows, {"backend": str(finder)}, compute.threads)
