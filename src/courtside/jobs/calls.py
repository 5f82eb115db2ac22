"""A stage's call in JSON, and carrying it out in this process."""

import importlib
import logging
import os
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from pydantic import validate_call

from courtside.errors import CourtsideError

logger = logging.getLogger("courtside")


class Call(NamedTuple):
    stage: str
    arguments: dict[str, Any]


def run_call(call: Call, log: Path | None = None, companions: Sequence[Call] = ()) -> bool:
    """Whether it succeeded. `companions` are other stages that can use the same decoded frames."""
    limit_threads(call.arguments.get("compute", {}).get("threads", 1))
    handler = logging.NullHandler() if log is None else _file_handler(log)
    logger.addHandler(handler)
    wall, cpu = time.perf_counter(), time.process_time()
    try:
        _run(call, companions)
    except (CourtsideError, OSError) as error:
        logger.error("%s", error)
    except Exception:
        logger.exception("The %s stage failed.", call.stage)
    else:
        stages = ", ".join(own.stage for own in (call, *companions))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        cost = f"{stages}: {wall:.2f} s, {cpu:.2f} CPU-s, {_peak_bytes() / 1e6:.0f} MB."
        handler.handle(logging.makeLogRecord({"msg": cost}))
        return True
    finally:
        logger.removeHandler(handler)
        handler.close()
    return False


def limit_threads(threads: int) -> None:
    """Jobs that each start a thread per core slow one another tenfold."""
    # These are read on import. Stages spread pictures over their threads themselves.
    os.environ.update(OPENCV_FOR_THREADS_NUM="1", OPENBLAS_NUM_THREADS="1")
    os.environ.update(OMP_NUM_THREADS=str(threads), OMP_WAIT_POLICY="PASSIVE")
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)


def _run(call: Call, companions: Sequence[Call]) -> None:
    function = _function(call.stage)
    if not hasattr(function, "plan"):
        _validating(function)(**call.arguments)
        return
    from courtside.stages.flow import flow_during
    from courtside.stages.passes import make_pass

    work, others = _validating(function.plan)(**call.arguments), []
    for stage, arguments in companions:
        try:
            if stage == "flow":
                own = (arguments[name] for name in ("output", "settings", "compute"))
                work, other = _validating(flow_during)(work, *own)
            else:
                other = _validating(_function(stage).plan)(**arguments)
            others.append(other)
        except CourtsideError as error:
            logger.info("The %s stage is left to its own job: %s", stage, error)
    make_pass(work, others)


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
