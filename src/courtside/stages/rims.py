"""Video -> `rims.h5`: candidates for rims, in some of the samples."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from courtside.cache.parts import Parts
from courtside.cache.records import RimCandidates
from courtside.perception.backends import load_rim_finder
from courtside.perception.detector.distance import DISTANT_SIZE
from courtside.perception.hoop.rim_finder import NOT_LOOKED, RimFinder
from courtside.settings.perception import RimSettings
from courtside.settings.section import Compute
from courtside.stages.framing import is_distant
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.threads import in_threads
from courtside.video.looks import Chosen, Looks
from courtside.video.reader import SampledVideo, View

LOOKS_A_SEARCH = 4
"""From a camera that stands still, the looks between searches check the last one's proposals."""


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

    def rows(pictures: Iterator[np.ndarray], first: int) -> Iterator[RimCandidates]:
        return find_rings(finder, looks.choose(pictures, first), compute.threads)

    def view(first: int) -> View:
        size = max(settings.size, DISTANT_SIZE) if is_distant(source, compute) else settings.size
        return looks.view(size, first)

    header = derive(source.header, "rims", settings=settings)
    parts = Parts(output, header, source.time, [frames, breaks, compute.precision])
    return Work(source, parts, view, rows, {"backend": str(finder)}, compute.threads)


def find_rings(
    finder: RimFinder, looks: Iterable[Chosen | None], threads: int = 1
) -> Iterator[RimCandidates]:
    def search(look: Chosen | None) -> tuple[Chosen | None, np.ndarray | None]:
        if look and look.repeats % LOOKS_A_SEARCH == 0:
            return look, finder.propose(look.picture)
        return look, None

    def with_latest_proposals() -> Iterator[tuple[Chosen | None, np.ndarray]]:
        latest = np.zeros((0, 4))
        for look, proposals in in_threads(search, looks, threads):
            yield look, (latest := latest if proposals is None else proposals)

    def check(pair: tuple[Chosen | None, np.ndarray]) -> RimCandidates:
        look, proposals = pair
        return finder.check(look.picture, proposals) if look else NOT_LOOKED

    return in_threads(check, with_latest_proposals(), threads)
