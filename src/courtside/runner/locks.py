"""Snakemake's lock does not say who holds it, so each run leaves its name beside it."""

import atexit
import os
import shutil
import socket
from pathlib import Path

import psutil

from courtside.errors import CourtsideError
from courtside.files import read_json, write_json


def release_dead_lock(state: Path = Path(".snakemake")) -> None:
    """Call it before Snakemake locks. While another run lives, the lock stays."""
    # Signing in comes first, so that of two runs that start together at least one sees the other.
    this_run = (state / f"courtside-runs/{os.getpid()}@{socket.gethostname()}").absolute()
    write_json(this_run, psutil.Process().cmdline())
    atexit.register(this_run.unlink, missing_ok=True)
    others = set(this_run.parent.glob("[0-9]*@*")) - {this_run}
    if not any(map(_may_be_alive, others)):
        shutil.rmtree(state / "locks", ignore_errors=True)
        for run in others:
            run.unlink(missing_ok=True)


def _may_be_alive(run: Path) -> bool:
    pid, host = run.name.split("@", 1)
    try:
        # The number may have gone to another program since.
        return host != socket.gethostname() or psutil.Process(int(pid)).cmdline() == read_json(run)
    except psutil.NoSuchProcess:
        return False
    except (psutil.AccessDenied, CourtsideError):
        return True
