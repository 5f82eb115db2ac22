"""The command that runs the workflow from anywhere."""

import argparse
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from courtside import SNAKEFILE
from courtside.cli.options import Videos, stated_settings
from courtside.errors import CourtsideError
from courtside.files import read_text, write_json

GRACE = 40
"""Seconds for Snakemake to stop."""


def run(
    context: typer.Context,
    videos: Videos,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder that gets results/ and logs/.")
    ] = Path(),
) -> None:
    """Make captions and the report. Run it again to go on, or after adding videos.

    Settings follow as in annotations=plays.csv. All else goes to Snakemake, such as --cores 4,
    --configfile FILE, --profile slurm, or a target other than `report`.
    """
    from snakemake.cli import get_argument_parser
    from snakemake.exceptions import CliException

    from courtside.settings.loading import load_settings

    ours = argparse.ArgumentParser("courtside run", allow_abbrev=False, add_help=False)
    ours.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    ours.add_argument("--configfile", "--configfiles", action="append", default=[])
    stated, rest = ours.parse_known_args(context.args)
    parser = get_argument_parser()
    parser.usage, parser.prog = "courtside run VIDEOS [-o DIR] [ARGUMENTS]", "courtside run"
    try:
        theirs = parser.parse_intermixed_args(rest)
    except CliException as error:
        raise CourtsideError(str(error)) from error
    pairs = [own for own in theirs.targets if "=" in own or _is_users_file(own)]
    config = stated_settings(stated.configfile, [*stated.config, *pairs]) | {"videos": str(videos)}
    if theirs.directory or theirs.snakefile:
        raise CourtsideError("Use -o in place of --directory. The Snakefile is courtside's own.")
    _check_targets([own for own in theirs.targets if own not in pairs])
    if output.is_file():
        raise CourtsideError(f"{output} is a file, and -o names a folder.")
    # Snakemake would take relative paths from the output folder.
    settings = output.expanduser().absolute() / ".snakemake/courtside-settings.json"
    write_json(settings, _with_absolute_paths(config, load_settings(config)))

    profiles = {path.name: str(path) for path in SNAKEFILE.parent.glob("workflow/profiles/*")}
    command = [sys.executable, "-m", "snakemake", *["report"] * (len(theirs.targets) == len(pairs))]
    for before, own in zip(["", *rest], rest, strict=False):
        command += [profiles.get(own, own) if before == "--profile" else own] * (own not in pairs)
    command += ["--cores", "all"] * (theirs.cores is None and not theirs.profile)
    command += ["--quiet", "rules", "host"] * (theirs.quiet is None and not theirs.dryrun)
    command += ["--rerun-incomplete", "--snakefile", str(SNAKEFILE), "--configfile", str(settings)]
    command += ["--directory", str(settings.parents[1])]
    environment = dict(os.environ)
    if ":" in str(config.get("model")) or config.get("experiments"):
        paths = filter(None, [environment.get("PYTHONPATH"), str(Path.cwd())])
        environment["PYTHONPATH"] = os.pathsep.join(paths)
    raise typer.Exit(_until_stopped(command, environment))


def _until_stopped(command: list[str], environment: dict[str, str]) -> int:
    """Snakemake needs time to stop its jobs, and can hang if one fails at that moment."""

    def stop(number: int, _frame: object) -> None:
        # Ctrl-C has reached it too. On SIGTERM, it would first finish jobs that may take hours.
        if number != signal.SIGINT:
            snakemake.send_signal(signal.SIGINT)
        deadline = threading.Timer(GRACE, snakemake.kill)
        deadline.daemon = True
        deadline.start()

    with subprocess.Popen(command, env=environment) as snakemake:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, stop)
    if snakemake.returncode == -9:
        print("Snakemake was killed. Add --unlock once, before you go on.", file=sys.stderr)
    return snakemake.returncode


def _check_targets(targets: list[str]) -> None:
    files = [SNAKEFILE, *SNAKEFILE.parent.glob("workflow/rules/*.smk")]
    rules = re.findall(r"(?m)^(?:rule|checkpoint) (\w+):", "".join(map(read_text, files)))
    if unknown := [
        own for own in targets if own not in rules and Path(own).parts[:1] != ("results",)
    ]:
        raise CourtsideError(
            f"`{unknown[0]}` is neither a setting, as in fps=5, nor a target: report, captions, "
            "features, overlays, tracks, train, evaluate, experiments, or a file under results/."
        )


def _is_users_file(target: str) -> bool:
    """As when the shell has turned *.mp4 into several names."""
    return Path(target).is_file() and Path(target).parts[0] != "results"


def _with_absolute_paths(stated: Any, checked: Any) -> Any:
    """What the user `stated`, with each path that the `checked` settings found in it."""
    if isinstance(checked, Path):
        return str(checked.absolute())
    if isinstance(checked, tuple) and all(isinstance(own, Path) for own in checked):
        return [str(own.absolute()) for own in checked]
    if isinstance(stated, Mapping):
        return {
            k: _with_absolute_paths(v, getattr(checked, str(k), None)) for k, v in stated.items()
        }
    return stated
