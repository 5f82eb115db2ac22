"""Signals, process trees and socket paths: what a run needs from the operating system."""

import multiprocessing.util
import os
import signal
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

CLEANUP_SECONDS = 10
"""For a job that was stopped, before it is killed."""

MAX_TMPDIR_BYTES = 70
"""A socket's path has at most 103 bytes on macOS, of which multiprocessing takes 32."""

interrupted = threading.Event()


def interrupt_on_signals(stop_work: Callable[[], None]) -> None:
    """Ctrl-C or SIGTERM raises KeyboardInterrupt, once, and calls `stop_work` in a thread."""

    def interrupt(_number: int, _frame: object) -> None:
        if not interrupted.is_set():
            interrupted.set()
            threading.Thread(target=stop_work, daemon=True).start()
            raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)
    # A script's background jobs ignore the Ctrl-C that is meant for its foreground.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)


def kill_tree(pid: int, after_seconds: float = 0) -> None:
    time.sleep(after_seconds)
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [*root.children(recursive=True), root]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def keep_socket_paths_short() -> None:
    """For the pool and for torch's data loaders. All other temporary files stay in TMPDIR."""
    folder = tempfile.gettempdir()
    if os.name == "posix" and len(os.fsencode(folder)) > MAX_TMPDIR_BYTES:
        tempfile.tempdir = "/tmp"
        multiprocessing.util.get_temp_dir()  # It remembers its first answer.
        tempfile.tempdir = folder
