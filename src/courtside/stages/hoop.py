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
from courtside.perception.hoop.watching import BLOCK_SAMPLES, HoopView, Watch
from courtside.settings.perception import HoopSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.video.reader import SampledVideo
from courtside.weights.catalog import SHIPPED_HOOP_JUDGE

_load = kept_loaded(Judge)


@PictureStage
def hoop(
    video: Path,
    frames: Path,
    entities: Path,
    output: Path,
    settings: HoopSettings = HoopSettings(),
    compute: Compute = Compute(),
) -> Work:
    source, judge = SampledVideo(video, frames), _load(settings.weights or SHIPPED_HOOP_JUDGE)
    watch = Watch(source, Cache(entities).read(Hoops))

    def block_start(row: int) -> int:
        """It must not matter where a job begins, and a block is steadied as a whole."""
        return row - row % BLOCK_SAMPLES

    def rows(cropped: Iterator[np.ndarray], first: int) -> Iterator[HoopEvents]:
        events = (
            row
            for block, views in watch.blocks(cropped, block_start(first))
            for row in _judged(views, source.time[block], source.header.fps, judge)
        )
        return islice(events, first - block_start(first), None)

    header = derive(source.header, "hoop", settings=settings)
    return Work(
        source,
        Parts(output, header, source.time, [frames, entities]),
        lambda row: watch.view(block_start(row)),
        rows,
        {"backend": "torch cpu f32"},
        compute.threads,
        ahead_seconds=watch.ahead_seconds,
    )


def _judged(
    views: list[HoopView], time: np.ndarray, fps: float, judge: Judge
) -> Iterator[HoopEvents]:
    frames = np.rint(time * FPS).astype(int)
    surest, odds = np.full(len(frames), -np.inf), np.zeros((len(frames), 2))
    at_any, at_the_surest = np.zeros((2, len(frames)), bool)
    for view in views:
        peaks = maximum_filter1d(judge(view.crops), int(np.ceil(FPS / fps)), axis=0)
        # Of two hoops, the one at which most happens is in play. A ball that has dropped through
        # one can seem to arrive at another behind it.
        arrival, basket = maximum_filter1d(peaks, 2 * FPS + 1, axis=0).T
        activity = np.maximum(arrival, basket) + basket.clip(0)
        at = (frames - view.first).clip(0, len(peaks) - 1)
        is_seen = at == frames - view.first
        wins = is_seen & (activity[at] > surest)
        surest[wins], odds[wins] = activity[at[wins]], peaks[at[wins]]
        goes_in = is_seen & (np.minimum(arrival, basket)[at] > 0)
        at_any |= goes_in
        at_the_surest[wins] = goes_in[wins]
    # Where that hoop saw a miss and the other a basket, it says nothing of the outcome.
    is_disputed = at_any & ~at_the_surest & (odds[:, 0] > 0)
    odds[is_disputed, 1] = odds[is_disputed, 1].clip(0)
    return map(HoopEvents, surest > -np.inf, *odds.T)
