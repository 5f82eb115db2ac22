"""Telling how far a long job has come: in its log, or to the run that sums up all jobs."""

import logging
import time
from collections.abc import Callable

log = logging.getLogger(__name__)

INTERVAL, LISTENER_INTERVAL = 30.0, 0.5
"""Seconds between two reports."""
ONE_BAR = "COURTSIDE_ONE_BAR"
"""The variable by which `courtside run` asks the workflow and its workers for a single bar.
It lists the caches that the targets may read."""


class Progress:
    listener: Callable[[float], None] | None = None
    """In a worker, it may be told the share that is done, from the outset, in place of the log."""

    def __init__(self, name: str, total: float, done: float = 0) -> None:
        """`done` is what an earlier run left. It says nothing of the pace."""
        self._name, self._total, self._first = name, total, done
        self._started = self._reported = time.monotonic()
        if (listener := Progress.listener) and done < total:
            listener(float(done / total))

    def reach(self, done: float) -> None:
        now = time.monotonic()
        if listener := Progress.listener:
            if now - self._reported >= LISTENER_INTERVAL and done < self._total:
                listener(float(done / self._total))
                self._reported = now
        elif now - self._reported >= INTERVAL and self._first < done < self._total:
            left = (now - self._started) * (self._total - done) / (done - self._first)
            log.info(
                "%s: %d%%, about %s left.",
                self._name,
                100 * done / self._total,
                format_duration(left),
            )
            self._reported = now


def format_duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.{int(seconds < 10 * length)}f} {unit}"
    return f"{seconds:.0f} s"
