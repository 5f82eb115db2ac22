"""Commands behind the workflow's rules."""

from pathlib import Path
from typing import Annotated

import typer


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
    """Run one stage. Every job of the workflow is such a command."""
    from courtside.runner.arguments import unpack
    from courtside.runner.calls import Call, run_call

    if not run_call(Call(name, unpack(arguments)), log):
        raise typer.Exit(1)


def worker() -> None:
    """Run the stages that the workflow sends."""
    from courtside.runner.worker import serve

    serve()
