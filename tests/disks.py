"""A disk that fills up."""

from contextlib import contextmanager

import pytest


@contextmanager
def full_disk(room=0):
    """The kernel refuses this process any byte of a file beyond the first `room`."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
