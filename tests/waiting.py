"""Waiting for other processes. The deadline only keeps a failing test from hanging."""

import time
from contextlib import suppress

import psutil

DEADLINE_SECONDS = 120


def wait_for(condition):
    """What `condition` returns, once that is true or the deadline has passed."""
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return value


def all_end(processes):
    return wait_for(lambda: not any(map(_is_running, processes)))


def _is_running(process):
    # In a container, there may be nobody to collect an orphan that has ended.
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
