"""Video -> `rims.h5`: candidates for rims, in some of the samples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from courtside.cache.parts import Parts
from courtside.cache.records import RimCandidates
from courtside.perception.backends import load_rim_finder
from courtside.perception.detector.distance import DISTANT_SIZE
from courtside.perception.hoop.rim_finder import NOT_LOOKED
from courtside.settings.perception import RimSettings
from courtside.settings.section import Compute
from courtside.stages.framing import is_distant
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.threads import in_threads
from courtside.video.looks import Looks
from courtside.video.reader import SampledVideo, View


@PictureStage
def rims(
    video: Path,
    frames: Path,
    output: Path,
    settings: RimSettings = RimSettings(),
    compute: Compute = Compute(),
    breaks: Path | None = None,
) -> Work:
    source = SampledVideo(video, frames, breaks)
    finder = load_rim_finder(settings.weights, compute)
    looks = Looks(source, settings.interval)

    def look(picture: np.ndarray | None) -> RimCandidates:
        return NOT_LOOKED if picture is None else finder(picture)

    def rows(pictures: Iterator[np.ndarray], first: int) -> Iterator[RimCandidates]:
        return in_threads(look, looks.choose(pictures, first), compute.threads)

    def view(first: int) -> View:
        size = max(settings.size, DISTANT_SIZE) if is_distant(source, compute) else settings.size
        return looks.view(size, first)

    header = derive(source.header, "rims", settings=settings)
    parts = Parts(output, header, source.time, [frames, breaks, compute.precision])
    return Work(source, parts, view, rows, {"backend": str(finder)}, compute.threads)
