"""A stage's call, and carrying it out in this process."""

import importlib
import logging
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import validate_call

from courtside.errors import CourtsideError
from courtside.settings.run import Settings
from courtside.settings.section import Compute
from courtside.stages.table import VIDEO_STAGES, VideoStage

logger = logging.getLogger("courtside")

LOCKS = Path(".snakemake", "courtside-locks")
FOLLOWERS = {name for stage in VIDEO_STAGES for name in stage.shares_decoding}


class Call(NamedTuple):
    stage: str
    arguments: dict[str, Any]


def video_call(
    stage: VideoStage,
    settings: Settings,
    compute: Compute,
    video: Path,
    caches: Path,
    results: Path,
) -> Call:
    """`caches` is the video's folder of them, and is named after its id."""
    arguments = {name: caches / f"{name}.h5" for name in stage.caches} | stage.arguments(settings)
    arguments |= {
        name: results / path.format(video=caches.name) for name, path in stage.files.items()
    }
    if stage.cache:
        arguments["output"] = caches / f"{stage.cache}.h5"
    if stage.video:
        arguments |= {"video": video, "compute": compute}
    return Call(stage.name, arguments)


def run_call(call: Call, log: Path | None = None) -> bool:
    """Whether the job succeeded. Its argument `followers` holds calls that share its decoding."""
    limit_threads(call.arguments.get("compute", {}).get("threads", 1))
    handler = logging.NullHandler() if log is None else _file_handler(log)
    logger.addHandler(handler)
    wall, cpu = time.perf_counter(), time.process_time()
    offered = [Call(*follower) for follower in call.arguments.pop("followers", [])]
    try:
        with _claimed(call, offered) as followers:
            run_stage(call, followers)
    except (CourtsideError, OSError) as error:
        logger.error("%s", error)
    except Exception:
        logger.exception("The %s stage failed.", call.stage)
    else:
        stages = ", ".join(each.stage for each in (call, *followers))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        cost = f"{stages}: {wall:.2f} s, {cpu:.2f} CPU-s, {_peak_bytes() / 1e6:.0f} MB."
        handler.handle(logging.makeLogRecord({"msg": cost}))
        return True
    finally:
        logger.removeHandler(handler)
        handler.close()
    return False


def run_stage(call: Call, followers: Sequence[Call] = ()) -> None:
    """The rows of `followers` are left as parts, which their own calls then only join."""
    if not hasattr(function := _function(call.stage), "plan"):
        _validating(function)(**call.arguments)
        return
    from courtside.stages.passes import make_pass

    leader, others = _validating(function.plan)(**call.arguments), []
    for stage, arguments in followers:
        try:
            if during := _function(stage).during:
                leader, work = _validating(during)(leader, **arguments)
            else:
                work = _validating(_function(stage).plan)(**arguments)
            others.append(work)
        except CourtsideError as error:
            logger.info("The %s stage is left to its own job: %s", stage, error)
    make_pass(leader, others)


def limit_threads(threads: int) -> None:
    """Jobs that each start a thread per core slow one another tenfold."""
    # These are read on import. Stages spread pictures over their threads themselves.
    os.environ.update(OPENCV_FOR_THREADS_NUM="1", OPENBLAS_NUM_THREADS="1")
    os.environ.update(OMP_NUM_THREADS=str(threads), OMP_WAIT_POLICY="PASSIVE")
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)


@contextmanager
def _claimed(call: Call, offered: Sequence[Call]) -> Iterator[list[Call]]:
    """The followers that are due and not running. Their own jobs wait until this one has ended."""
    with ExitStack() as locks:
        if call.stage in FOLLOWERS:
            locks.enter_context(_lock(call))
        followers = []
        for follower in offered:
            reads_leader = call.arguments["output"] in follower.arguments.values()
            with suppress(Timeout):
                if reads_leader or not Path(follower.arguments["output"]).exists():
                    locks.enter_context(_lock(follower).acquire(blocking=False))
                    followers.append(follower)
        yield followers


def _lock(call: Call) -> BaseFileLock:
    return FileLock(LOCKS.joinpath(*Path(call.arguments["output"]).parts[-2:]))


def _function(stage: str) -> Any:
    return getattr(importlib.import_module(f"courtside.stages.{stage}"), stage)


@cache
def _validating(function: Callable) -> Callable:
    return validate_call(function)


def _file_handler(log: Path) -> logging.Handler:
    return logging.FileHandler(log, "w", encoding="utf-8", errors="replace")


def _peak_bytes() -> int:
    """Of this process, so in a warm worker it covers the jobs before too."""
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
