"""What each target costs on an excerpt of a video, by running its stages."""

import tempfile
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from courtside.cache.records import Breaks
from courtside.cache.store import Cache, write_cache
from courtside.runner.extraction import extract, render
from courtside.settings.run import Settings
from courtside.stages.preview import is_copied
from courtside.stages.table import VIDEO_STAGES, WRITER, feature_caches, narration_caches
from courtside.video.length import stated_length

Costs = dict[str, np.ndarray]
"""CPU-seconds and bytes, by target."""

OPENING_SECONDS, TRIAL_SECONDS = 3.0, 10.0
"""A video's first seconds cost more, so a longer one is tried for both of these lengths."""
JOB_SECONDS, NARRATING_SECONDS = 0.05, 0.015
"""Snakemake's own work for a job, and the narrator's for a second."""


def rates(
    video: Path, settings: Settings, start: float, length: float, *, is_break: bool = False
) -> Costs:
    """For a second of a video of this length, were all of it as it is at `start`."""
    tried = partial(trial, video, settings, start, is_break=is_break)
    costs = tried(min(length, TRIAL_SECONDS))
    if length > TRIAL_SECONDS:
        rest = (length - TRIAL_SECONDS) / (TRIAL_SECONDS - OPENING_SECONDS)
        for target, opening in tried(OPENING_SECONDS).items():
            costs[target] += rest * (costs[target] - opening).clip(0)
    return {target: cost / length for target, cost in costs.items()}


def excerpt_of(settings: Settings, start: float, seconds: float) -> Settings:
    """`start` is counted from that of the settings."""
    start += settings.start
    return settings.model_copy(update={"start": start, "end": start + seconds, "threads": 1})


def trial(
    video: Path, settings: Settings, start: float, seconds: float, *, is_break: bool = False
) -> Costs:
    """An excerpt cannot tell that it is a break, having no view of the court to compare with."""
    excerpt = excerpt_of(settings, start, seconds)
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
        if is_break:
            index["breaks"] = _all_breaks(index["frames"])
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


def _all_breaks(index: Cache) -> Cache:
    with write_cache(path := index.path.with_stem("breaks"), index.header, index.time) as cache:
        cache.extend(Breaks(np.ones(len(index.time), bool)))
    return Cache(path)
