"""One measure of progress for all of a run's jobs on videos, each weighted by its cost."""

import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from tqdm import tqdm

from courtside.progress import Progress
from courtside.stages.table import VIDEO_STAGES, WRITER, VideoStage, stages_for

LAYOUT = "{percentage:3.0f}%|{bar}| {elapsed} so far, {remaining} left"


class RunBar:
    """A bar on a terminal, and otherwise a line now and then."""

    def __init__(self, seconds_of: Callable[[str], float], caches: Iterable[str] = ()) -> None:
        """`seconds_of` gives a video's length, and `caches` are those that the targets may read."""
        self._seconds_of, self._lock = seconds_of, threading.Lock()
        self._expected = {stage.name: True for stage in stages_for(list(caches))}
        self._planned = defaultdict[str, dict[str, bool]](dict)
        self._weights: dict[tuple[str, str], float] = {}
        self._shares: dict[tuple[str, str], float] = {}
        self._inherited: dict[tuple[str, str], float] = {}
        """What an earlier run did of each job. It would make this one seem quick."""
        self._done = self._total = 0.0
        self._is_outdated = False
        self._shown: tqdm | Progress | None = None

    def plan(self, stage: str, video: str, *, is_due: bool) -> None:
        """For each job that the targets lead to. What reads a due job's cache is due too."""
        with self._lock:
            if stage not in self._planned[video] or is_due > self._planned[video][stage]:
                self._planned[video][stage], self._is_outdated = is_due, True

    def reach(self, log: Path, share: float) -> None:
        """A job is known by its log, which is logs/STAGE/VIDEO.log."""
        job = log.parent.name, log.stem
        with self._lock:
            if job not in self._inherited:
                self._inherited[job] = share if share < 1 else 0
                self._is_outdated |= self._inherited[job] > 0
            if self._is_outdated:
                self._weigh()
            if not self._weights.get(job):
                return
            share = (share - self._inherited[job]) / (1 - self._inherited[job])
            step = max(share - self._shares.get(job, 0), 0)
            self._shares[job] = self._shares.get(job, 0) + step
            self._done += step * self._weights[job]
            self._show(self._done / self._total)

    def close(self) -> None:
        if isinstance(self._shown, tqdm):
            self._shown.close()

    def _weigh(self) -> None:
        self._weights = {
            (stage, video): cost
            * self._seconds_of(video)
            * (1 - self._inherited.get((stage, video), 0))
            for video, planned in self._planned.items()
            for stage, cost in due_costs(self._or_expected(planned)).items()
        }
        self._total, self._is_outdated = sum(self._weights.values()), False
        self._done = sum(self._weights.get(job, 0) * share for job, share in self._shares.items())

    def _or_expected(self, planned: dict[str, bool]) -> dict[str, bool]:
        """The other jobs are planned only once the videos are indexed."""
        return self._expected if planned == {"decode": True} else planned

    def _show(self, share: float) -> None:
        if self._shown is None:
            self._shown = (
                tqdm(total=1, bar_format=LAYOUT, smoothing=0, miniters=0, leave=False)
                if sys.stderr.isatty()
                else Progress("The videos", 1)
            )
        if isinstance(self._shown, Progress):
            self._shown.reach(share)
        elif share < 1 - 1e-9:
            self._shown.update(share - self._shown.n)
        else:
            self._shown.close()


def due_costs(planned: dict[str, bool]) -> dict[str, float]:
    """For a second of one video. A stage that shares a decoding is done in that stage's job."""
    due: dict[str, VideoStage] = {}
    for stage in VIDEO_STAGES:
        reads_due = any(WRITER[cache].name in due for cache in stage.caches)
        if stage.name in planned and (planned[stage.name] or reads_due):
            due[stage.name] = stage
    costs = {name: stage.cost.cpu_seconds for name, stage in due.items() if stage.cost}
    for name, stage in due.items():
        for follower in costs.keys() & stage.shares_decoding if name in costs else ():
            costs[name] += costs.pop(follower)
    return costs
