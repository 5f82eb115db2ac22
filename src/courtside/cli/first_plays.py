"""A long video's first plays, told before the run that takes a good part of its length."""

import _thread
import logging
import multiprocessing
import signal
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from courtside.corpus.keys import printable
from courtside.corpus.videos import list_videos
from courtside.errors import CourtsideError
from courtside.progress import Progress
from courtside.runner.calls import limit_threads
from courtside.runner.processes import interrupt_on_signals
from courtside.runner.resources import threads_each
from courtside.settings.run import Settings
from courtside.video.length import stated_length

OPENING_SECONDS, MIN_VIDEO_SECONDS = 120, 30 * 60
"""The run reads the opening again, so a shorter video would lose more than it gains."""


def show_first_plays(config: Mapping[str, Any], settings: Settings, cores: int) -> None:
    """Of the first video, if it is long. Whatever is wrong with it is left for the run to say."""
    if not (settings.videos and settings.uses_shipped_narrator) or settings.annotations:
        return
    if not (video := next(iter(list_videos(settings.videos)[0].values()), None)):
        return
    try:
        if stated_length(video, settings.start, settings.end).seconds < MIN_VIDEO_SECONDS:
            return
    except CourtsideError:
        return
    opening = {**config, "threads": settings.threads or threads_each(cores, 1)}
    opening["end"] = settings.start + OPENING_SECONDS
    opening.pop("corrections", None)
    # In this process, the networks would hold their memory all through the run.
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=_tell, args=(video, opening), daemon=True)
    process.start()
    process.join()


def _tell(video: Path, config: Mapping[str, Any]) -> None:
    limit_threads(1)
    from courtside.api import narrate

    interrupt_on_signals(lambda: None)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    Progress.listener = lambda _: None
    # Its warnings are printed below its plays.
    logging.disable(logging.WARNING)
    opening = f"the first {OPENING_SECONDS // 60} minutes of {printable(video.name)}"
    with suppress(KeyboardInterrupt, CourtsideError, OSError):
        print(f"Reading {opening}, for a first look.", flush=True)
        captions = narrate(video, **config)
        lines = [f"{e.start:5.1f} - {e.end:5.1f} s  {e.sentence}" for e in captions.events]
        print(*(f"  {line}" for line in [*(lines or ["No plays."]), *captions.warnings]), sep="\n")
        print("The whole video may change these. The run goes on.\n", flush=True)


def _stop_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _thread.interrupt_main(signal.SIGTERM)
