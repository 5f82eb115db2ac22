"""Commands behind the workflow's rules."""

import importlib
import json
import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from courtside.errors import CourtsideError

logger = logging.getLogger("courtside")


def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="A stack, or weights such as mmpose.rtmpose-m. Default: light."),
    ] = None,
) -> None:
    """Download pretrained weights into this user's cache."""
    from courtside.perception.backends import find_pretrained, stack_downloads
    from courtside.settings.perception import STACKS

    for asked in names or ["light"]:
        for name in stack_downloads(asked) if asked in STACKS else [asked]:
            print(find_pretrained(name).fetch())


def stage(
    name: Annotated[str, typer.Argument(help="A function in courtside.stages, such as pose.")],
    arguments: Annotated[str, typer.Argument(help="Its keyword arguments, as a JSON object.")],
    log: Annotated[Path | None, typer.Option(help="A file that gets the messages too.")] = None,
) -> None:
    """Run one stage. The workflow calls this for every job."""
    from pydantic import validate_call

    keywords = json.loads(arguments)
    # These are read on import. Jobs that each start a thread per core slow one another tenfold.
    threads = str(keywords.get("compute", {}).get("threads", 1))
    os.environ.update(
        OMP_NUM_THREADS=threads, OPENCV_FOR_THREADS_NUM=threads, OMP_WAIT_POLICY="PASSIVE"
    )
    if log:
        logger.addHandler(logging.FileHandler(log, "w", encoding="utf-8", errors="replace"))
    function = getattr(importlib.import_module(f"courtside.stages.{name}"), name)
    try:
        validate_call(function)(**keywords)
    except (CourtsideError, OSError) as error:
        logger.error("%s", error)
        raise typer.Exit(1) from error
    except Exception as error:
        logger.exception("The %s stage failed.", name)
        raise typer.Exit(1) from error
