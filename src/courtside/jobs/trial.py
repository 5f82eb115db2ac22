"""What a run will cost, from a trial on a few seconds of its own videos on this machine."""

import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from courtside.loaded import keeping_models
from courtside.settings.run import Settings
from courtside.stages.extraction import extract
from courtside.stages.overlay import overlay
from courtside.stages.preview import preview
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
        cpu, size = np.mean([own[target][0] for own in rates], 0) * ends[-1]
        totals[target] = Cost(cpu + len(videos) * jobs * JOB_SECONDS, size)
    return totals


def _trial(
    video: Path, settings: Settings, start: float, seconds: float
) -> dict[str, tuple[Cost, int]]:
    """For each target: the cost of a second of video, and the number of jobs for a video."""
    excerpt = settings.model_copy(update={"start": start, "end": start + seconds, "threads": 1})
    with tempfile.TemporaryDirectory() as name:
        folder, before, costs = Path(name), time.process_time(), {}
        frames, people, joints = (folder / f"{own}.h5" for own in ("frames", "entities", "poses"))

        def note(target: str, pattern: str) -> float:
            sizes, now = [path.stat().st_size for path in folder.glob(pattern)], time.process_time()
            costs[target] = Cost((now - before) / seconds, sum(sizes) / seconds), len(sizes)
            return now

        extract(video, folder, excerpt)
        before = note("features", "*.h5")
        if not settings.reads_only_clips:
            overlay(video, frames, people, joints, folder / "shown.mp4", settings=settings.overlay)
            before = note("overlays", "*.mp4")
        # The report keeps a copy of the overlay, which is counted again.
        preview(
            video,
            folder / "copy.mp4",
            folder / "copy.jpg",
            settings.report.size,
            start,
            excerpt.end,
            settings.report.sound,
        )
        note("report", "*.mp4")
    return costs
