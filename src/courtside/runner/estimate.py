"""What a run will cost, from a trial on a few seconds of its own videos on this machine."""

import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from courtside.loaded import keeping_models
from courtside.runner.extraction import extract, render
from courtside.settings.run import Settings
from courtside.stages.table import VIDEO_STAGES
from courtside.video.length import Length

TRIALS, TRIAL_SECONDS, WARM_UP_SECONDS = 3, 4.0, 0.3
TRIAL_BUDGET = 40.0
"""No further trial starts after so many seconds."""

JOB_SECONDS = 0.1
"""Snakemake's own work for each job."""


class Cost(NamedTuple):
    cpu_seconds: float
    bytes: float


def try_out(videos: Mapping[Path, Length], settings: Settings) -> dict[str, Cost]:
    """The cost of all `videos`, for each of the targets `features`, `overlays` and `report`."""
    # The trials are spread evenly over the seconds of video, from the lightest to the densest.
    paths = sorted(videos, key=lambda path: videos[path].density)
    ends = np.cumsum([videos[path].seconds for path in paths])
    places = np.roll(np.arange(TRIALS) + 0.5, -(TRIALS // 2)) * ends[-1] / TRIALS
    rates: list[dict[str, tuple[Cost, int]]] = []
    began = time.monotonic()
    with keeping_models():
        for place in places:
            number = int(np.searchsorted(ends, place))
            path, length = paths[number], videos[paths[number]].seconds
            latest = max(length - TRIAL_SECONDS, 0)
            start = settings.start + min(place - ends[number] + length, latest)
            _trial(path, settings, start, min(WARM_UP_SECONDS, length))
            began = began if rates else time.monotonic()
            rates.append(_trial(path, settings, start, min(TRIAL_SECONDS, length)))
            if time.monotonic() - began > TRIAL_BUDGET:
                break
    totals = {}
    for target, (_, jobs) in rates[0].items():
        cpu, size = np.mean([trial[target][0] for trial in rates], 0) * ends[-1]
        totals[target] = Cost(cpu + len(videos) * jobs * JOB_SECONDS, size)
    return totals


def _trial(
    video: Path, settings: Settings, start: float, seconds: float
) -> dict[str, tuple[Cost, int]]:
    """For each target: the cost of a second of video, and the number of jobs for a video."""
    excerpt = settings.model_copy(update={"start": start, "end": start + seconds, "threads": 1})
    costs = {}
    with tempfile.TemporaryDirectory() as name:
        folder, before = Path(name), time.process_time()

        def measure(target: str, files: Sequence[Path], jobs: int) -> float:
            size, now = sum(path.stat().st_size for path in files), time.process_time()
            costs[target] = Cost((now - before) / seconds, size / seconds), jobs
            return now

        caches = extract(video, folder, excerpt)
        before = measure("features", [cache.path for cache in caches.values()], len(caches))
        outputs: list[Path] = []
        for stage in VIDEO_STAGES:
            if stage.target in ("overlays", "report") and caches.keys() >= {*stage.caches}:
                # The report keeps a copy of the overlay, which is counted again.
                outputs += render(stage, video, folder, excerpt)
                before = measure(stage.target, outputs, 1)
    return costs
