"""Video -> `rims.h5`: candidates for rims, in some of the samples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from courtside.cache.parts import Parts
from courtside.cache.records import RimCandidates
from courtside.cache.timeline import runs
from courtside.loaded import kept_loaded
from courtside.perception.hoop.rim_finder import NOT_LOOKED, RimFinder
from courtside.settings.perception import RimSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.threads import in_threads
from courtside.video.reader import SampledVideo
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
    every = max(round(settings.interval * source.header.fps), 1)
    looked = np.zeros(len(source.time), bool)
    for camera_shot in runs(source.index.shot):
        looked[camera_shot][min(every, camera_shot.stop - camera_shot.start) // 2 :: every] = True

    def look(picture: np.ndarray | None) -> RimCandidates:
        return NOT_LOOKED if picture is None else finder(picture)

    def rows(pictures: Iterator[np.ndarray], first: int) -> Iterator[RimCandidates]:
        wanted = (p if looks else None for p, looks in zip(pictures, looked[first:], strict=True))
        return in_threads(look, wanted, compute.threads)

    header = derive(source.header, "rims", settings=settings)
    parts = Parts(output, header, source.time, [frames, compute.precision])
    return Work(source, parts, settings.size, rows, {"backend": str(finder)}, compute.threads)
