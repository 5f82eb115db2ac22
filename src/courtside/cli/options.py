"""Settings on the command line, written as for Snakemake."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from courtside.errors import CourtsideError

Videos = Annotated[Path, typer.Argument(help="A video, or a folder of them.")]
Pairs = Annotated[
    list[str] | None,
    typer.Argument(metavar="[SETTING=VALUE]...", help="Such as annotations=plays.csv."),
]
Config = Annotated[list[str] | None, typer.Option("--config", hidden=True)]
ConfigFile = Annotated[Path | None, typer.Option(help="A YAML file of settings.")]


def stated_settings(files: Sequence[Path | None], pairs: Sequence[str]) -> dict[str, Any]:
    """Later ones win."""
    from snakemake.cli import parse_config
    from snakemake.common.configfile import load_configfile
    from snakemake.utils import update_config
    from snakemake_interface_common.exceptions import WorkflowError

    if loose := [pair for pair in pairs if "=" not in pair]:
        raise CourtsideError(
            f"`{loose[0]}` is not SETTING=VALUE. Give one video or one folder, and put quotation "
            "marks round a name or a setting that has spaces."
        )
    values: dict[str, Any] = {}
    try:
        for more in [*(load_configfile(file) for file in files if file), parse_config(pairs)]:
            update_config(values, more)
    except (OSError, TypeError, ValueError, WorkflowError) as error:
        raise CourtsideError(f"The settings cannot be read: {error}") from error
    return values
