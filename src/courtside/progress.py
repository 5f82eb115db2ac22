"""Telling how far a long job has come. Jobs run side by side and into logs, so there is no bar."""

import logging
import time

log = logging.getLogger(__name__)

INTERVAL = 30.0
"""Seconds between two reports."""


class Progress:
    def __init__(self, name: str, total: float, done: float = 0) -> None:
        """`done` is what an earlier run left. It says nothing of the pace."""
        self._name, self._total, self._first = name, total, done
        self._started = self._reported = time.monotonic()

    def reach(self, done: float) -> None:
        now = time.monotonic()
        if now - self._reported >= INTERVAL and self._first < done < self._total:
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
