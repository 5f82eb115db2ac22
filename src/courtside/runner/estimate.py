"""What a run will cost, from trials on a few seconds of its own videos on this machine."""

import tempfile
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from courtside.loaded import keeping_models
from courtside.runner.extraction import extract, render
from courtside.settings.run import Settings
from courtside.stages.preview import is_copied
from courtside.stages.table import VIDEO_STAGES, WRITER, feature_caches, narration_caches
from courtside.video.length import Length, stated_length

TRIALS, WARM_UP_SECONDS = 3, 0.7
OPENING_SECONDS, TRIAL_SECONDS = 3.0, 10.0
"""A video's first seconds cost more, so a longer one is tried for both of these lengths."""
TRIAL_BUDGET = 40.0
"""No further trial starts after so many seconds."""

JOB_SECONDS, NARRATING_SECONDS, RUN_SECONDS = 0.05, 0.015, 5.0
"""Snakemake's own work for a job, the narrator's for a second, and starting and the report."""
MAX_WORKER_SECONDS = 15.0
"""To load libraries and networks. What is more went to converting them, which is done once."""


class Cost(NamedTuple):
    cpu_seconds: float
    bytes: float


def try_out(videos: Mapping[Path, Length], settings: Settings, cores: int = 1) -> dict[str, Cost]:
    """The whole cost of all `videos`, for the targets `report`, `features` and `overlays`."""
    # The trials are spread evenly over the seconds of video, from the lightest to the densest.
    paths = sorted(videos, key=lambda path: videos[path].density)
    ends = np.cumsum([videos[path].seconds for path in paths])
    places = np.roll(np.arange(TRIALS) + 0.5, -(TRIALS // 2)) * ends[-1] / TRIALS
    rates: list[dict[str, np.ndarray]] = []
    with keeping_models():
        imported, seconds = time.process_time(), min(WARM_UP_SECONDS, videos[paths[0]].seconds)
        cold, began = _trial(paths[0], settings, settings.start, seconds), time.monotonic()
        for place in places:
            number = int(np.searchsorted(ends, place))
            length = videos[paths[number]].seconds
            start = min(place - ends[number] + length, max(length - TRIAL_SECONDS, 0))
            rates.append(_rates(paths[number], settings, settings.start + start, length))
            if time.monotonic() - began > TRIAL_BUDGET:
                break

    def whole(target: str) -> Cost:
        # A target's worker loads only the networks that it needs.
        worker = min(imported + cold[target][0], MAX_WORKER_SECONDS)
        start_up = [RUN_SECONDS + worker * min(cores, 2 * len(videos)), 0]
        return Cost(*np.mean([trial[target] for trial in rates], 0) * ends[-1] + start_up)

    return {target: whole(target) for target in rates[0]}


def _rates(video: Path, settings: Settings, start: float, length: float) -> dict[str, np.ndarray]:
    """For each target, the mean CPU time and bytes of a second of this video."""
    costs = _trial(video, settings, start, min(length, TRIAL_SECONDS))
    if length > TRIAL_SECONDS:
        rest = (length - TRIAL_SECONDS) / (TRIAL_SECONDS - OPENING_SECONDS)
        for target, opening in _trial(video, settings, start, OPENING_SECONDS).items():
            costs[target] += rest * (costs[target] - opening).clip(0)
    return {target: cost / length for target, cost in costs.items()}


def _trial(video: Path, settings: Settings, start: float, seconds: float) -> dict[str, np.ndarray]:
    excerpt = settings.model_copy(update={"start": start, "end": start + seconds, "threads": 1})
    with tempfile.TemporaryDirectory() as name:
        folder, before = Path(name), time.process_time()

        def measure(files: Iterable[Path]) -> np.ndarray:
            """Since the last call. Each file counts as a job."""
            nonlocal before
            sizes, since, before = (
                [path.stat().st_size for path in files],
                before,
                time.process_time(),
            )
            return np.array([before - since + len(sizes) * JOB_SECONDS, sum(sizes)])

        index = extract(video, folder, excerpt, ["frames"])
        decoding = measure([index["frames"].path])
        caches = extract(video, folder, excerpt, narration_caches(settings), made=index.keys())
        shared, caches = decoding + measure(cache.path for cache in caches.values()), index | caches
        others = extract(video, folder, excerpt, feature_caches(settings), made=caches.keys())
        costs = {
            "report": shared + np.array([NARRATING_SECONDS * seconds + 3 * JOB_SECONDS, 0]),
            "features": shared + measure(cache.path for cache in others.values()),
        }
        for stage in VIDEO_STAGES:
            if stage.name == "preview" and is_copied(
                video, folder / "frames.h5", **stage.arguments(settings)
            ):
                bytes_a_second = video.stat().st_size / stated_length(video).seconds
                costs["report"] += JOB_SECONDS, bytes_a_second * seconds
            elif stage.target in ("report", "overlays") and {*caches, *others} >= {*stage.caches}:
                made = measure(render(stage, video, folder, excerpt))
                if stage.name in WRITER["numbers"].shares_decoding and "numbers" in caches:
                    made[0] = max(made[0] - decoding[0], 0) + JOB_SECONDS
                costs[stage.target] = costs.get(stage.target, shared) + made
    return costs
