"""Video and the rim's place -> `hoop.h5`: when shots arrive, and when the ball goes in."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter1d

from courtside.cache.parts import Parts
from courtside.cache.records import HoopEvents, Hoops
from courtside.cache.store import Cache
from courtside.loaded import kept_loaded
from courtside.perception.hoop.crops import FPS
from courtside.perception.hoop.judge import Judge
from courtside.perception.hoop.watching import BLOCK_SAMPLES, watch
from courtside.progress import Progress
from courtside.settings.perception import HoopSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.video.reader import SampledVideo
from courtside.weights.catalog import SHIPPED_HOOP_JUDGE

_load = kept_loaded(Judge)


def hoop(
    video: Path,
    frames: Path,
    entities: Path,
    output: Path,
    settings: HoopSettings = HoopSettings(),
    compute: Compute = Compute(),
) -> None:
    source, judge = SampledVideo(video, frames), _load(settings.weights or SHIPPED_HOOP_JUDGE)
    header = derive(source.header, "hoop", settings=settings)
    parts = Parts(output, header, source.time, [frames, entities])
    if (done := parts.done) < len(source.time):
        progress = Progress(f"hoop of {video.name}", source.time[-1], source.time[done])
        # It must not matter where a job begins, and a block is steadied as a whole.
        skipped = done % BLOCK_SAMPLES
        rows = _rows(source, Cache(entities), judge, done - skipped, compute.threads)
        for count in parts.fill(islice(rows, skipped, None), {"backend": "torch cpu f32"}):
            progress.reach(source.time[count - 1])
    parts.join()


def _rows(
    source: SampledVideo, entities: Cache, judge: Judge, first: int, threads: int
) -> Iterator[HoopEvents]:
    frames_a_sample = int(np.ceil(FPS / source.header.fps))
    for block, views in watch(source, entities.read(Hoops), first, threads):
        frames = np.rint(source.time[block] * FPS).astype(int)
        surest, odds = np.full(len(frames), -np.inf), np.zeros((len(frames), 2))
        for view in views:
            peaks = maximum_filter1d(judge(view.crops), frames_a_sample, axis=0)
            # Of two hoops, the one at which something happens is in play.
            activity = maximum_filter1d(peaks.max(1), 2 * FPS + 1)
            at = (frames - view.first).clip(0, len(peaks) - 1)
            wins = (at == frames - view.first) & (activity[at] > surest)
            surest[wins], odds[wins] = activity[at[wins]], peaks[at[wins]]
        watched = surest > -np.inf
        yield from map(HoopEvents, watched, *odds.T)
