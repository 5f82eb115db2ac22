"""What a run will cost, from trials on a few seconds of its own videos on this machine."""

import tempfile
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from courtside.loaded import keeping_models
from courtside.runner.extraction import extract
from courtside.runner.trials import TRIAL_SECONDS, Costs, excerpt_of, rates, trial
from courtside.settings.run import Settings
from courtside.stages.breaks import LOOK_SECONDS, likely_breaks, load_look
from courtside.video.decoder import BrokenVideo
from courtside.video.length import Length
from courtside.video.reader import SampledVideo

TRIALS, WARM_UP_SECONDS = 3, 0.7
TRIAL_BUDGET = 40.0
"""No further trial starts after so many seconds."""
SURVEY_PLACES, MIN_SURVEYED_SECONDS = 32, 120.0
"""A video of this length is first looked at for breaks, in so many places."""

RUN_SECONDS = 5.0
"""For starting, and for the report."""
MAX_WORKER_SECONDS = 15.0
"""To load libraries and networks. What is more went to converting them, which is done once."""


class Cost(NamedTuple):
    cpu_seconds: float
    bytes: float


class _Survey(NamedTuple):
    live_times: np.ndarray
    break_share: float
    break_rates: Costs


def try_out(videos: Mapping[Path, Length], settings: Settings, cores: int = 1) -> dict[str, Cost]:
    """The whole cost of all `videos`, for the targets `report`, `features` and `overlays`."""
    # The trials are spread evenly over the seconds of video, from the lightest to the densest.
    paths = sorted(videos, key=lambda path: videos[path].density)
    ends = np.cumsum([videos[path].seconds for path in paths])
    places = np.roll(np.arange(TRIALS) + 0.5, -(TRIALS // 2)) * ends[-1] / TRIALS
    survey, trials = cache(lambda path: _survey(path, settings, videos[path].seconds)), []
    with keeping_models():
        imported, seconds = time.process_time(), min(WARM_UP_SECONDS, videos[paths[0]].seconds)
        cold, budget = trial(paths[0], settings, 0, seconds), TRIAL_BUDGET
        for place in places:
            number = int(np.searchsorted(ends, place))
            video, length = paths[number], videos[paths[number]].seconds
            start, began = place - ends[number] + length, time.monotonic()
            try:
                surveyed, began = survey(video), time.monotonic()
                trials.append(_rates_near(video, settings, start, length, surveyed))
            except BrokenVideo:
                # A download that was cut off still claims its whole length.
                trials.append(rates(video, settings, 0, length))
            if (budget := budget - (time.monotonic() - began)) < 0:
                break

    def whole(target: str) -> Cost:
        # A target's worker loads only the networks that it needs.
        worker = min(imported + cold[target][0], MAX_WORKER_SECONDS)
        start_up = [RUN_SECONDS + worker * min(cores, 2 * len(videos)), 0]
        return Cost(*np.mean([tried[target] for tried in trials], 0) * ends[-1] + start_up)

    return {target: whole(target) for target in trials[0]}


def _rates_near(
    video: Path, settings: Settings, start: float, length: float, survey: _Survey | None
) -> Costs:
    """Where there are breaks, the trial lies as far through the rest as `start` is through all."""
    if survey:
        start = np.quantile(survey.live_times, start / length, method="nearest") - TRIAL_SECONDS / 2
    live = rates(video, settings, max(min(start, length - TRIAL_SECONDS), 0), length)
    if not survey:
        return live
    share, skipped = survey.break_share, survey.break_rates
    return {target: (1 - share) * live[target] + share * skipped[target] for target in live}


def _survey(video: Path, settings: Settings, length: float) -> _Survey | None:
    """None if no break is seen."""
    if length < MIN_SURVEYED_SECONDS or not settings.breaks.skip or settings.reads_only_clips:
        return None
    times = length * (np.arange(SURVEY_PLACES) + 0.5) / SURVEY_PLACES
    with tempfile.TemporaryDirectory() as folder:
        excerpt = excerpt_of(settings, length / 2, WARM_UP_SECONDS)
        source = SampledVideo(
            video, extract(video, Path(folder), excerpt, ["frames"])["frames"].path
        )
    look, began = load_look(excerpt.compute), time.process_time()
    is_break = likely_breaks(source, look, times - length / 2)
    looking = [(time.process_time() - began) / SURVEY_PLACES / LOOK_SECONDS, 0]
    if not is_break.any():
        return None
    start = min(np.quantile(times[is_break], 0.5, method="nearest"), length - TRIAL_SECONDS)
    skipped = rates(video, settings, start, length, is_break=True)
    return _Survey(times[~is_break], is_break.mean(), {t: r + looking for t, r in skipped.items()})
