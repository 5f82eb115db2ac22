"""The command that runs the workflow from anywhere."""

import argparse
import hashlib
import logging
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer

from courtside import SNAKEFILE
from courtside.cli.options import Source, stated_settings, with_source
from courtside.errors import CourtsideError
from courtside.files import write_json
from courtside.progress import ONE_BAR
from courtside.runner.processes import interrupted

NARRATING = "report", "captions", "games"
EXTRACTING = "features", "overlays", "all"
TARGETS = *NARRATING, *EXTRACTING, "tracks", "train", "evaluate", "ranked", "experiments"
MAX_RESTARTS = 2
"""After videos came, went or changed during the run."""


def run(
    context: typer.Context,
    source: Source,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder that gets results/ and logs/.")
    ] = Path(),
) -> None:
    """Make captions and the report. Run it again to go on, or after adding videos.

    Settings follow as in annotations=plays.csv. All else goes to Snakemake, such as --cores 4,
    --configfile FILE, --profile slurm, or a target other than `report`.
    """
    from courtside.cli.first_plays import show_first_plays
    from courtside.settings.loading import load_settings
    from courtside.stages.table import feature_caches, narration_caches

    files, pairs, arguments, plain_cores = _parse(context.args)
    config = with_source(stated_settings(files, pairs), source)
    if output.is_file():
        raise CourtsideError(f"{output} is a file, and -o names a folder.")
    output = output.expanduser().absolute()
    # Snakemake would take relative paths from the output folder.
    config = _with_absolute_paths(config, checked := load_settings(config))
    if plain_cores and {*arguments} & {*NARRATING} and not (output / "results").exists():
        show_first_plays(config, checked, plain_cores)
    # A cluster's jobs read this file again, so another run must not replace it.
    digest = hashlib.sha256(repr(config).encode()).hexdigest()[:16]
    write_json(settings := output / f".snakemake/courtside-settings/{digest}.json", config)
    arguments += ["--rerun-incomplete", "--snakefile", str(SNAKEFILE)]
    arguments += ["--configfile", str(settings), "--directory", str(output)]
    if ":" in str(config.get("model")) or config.get("experiments"):
        sys.path.append(here := str(Path.cwd()))
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.getenv("PYTHONPATH"), here]))

    if plain_cores:
        # What the default profile says, without Snakemake's line about it.
        arguments += ["--workflow-profile", "none", "--scheduler", "greedy"]
        caches = (feature_caches if {*arguments} & {*EXTRACTING} else narration_caches)(checked)
        context.with_resource(_listing_kept_in(output / "logs/run.log", caches))
    videos_changed = output / ".snakemake/courtside-videos-changed"
    for _ in range(1 + MAX_RESTARTS):
        if _snakemake(arguments):
            return
        if interrupted.is_set() or not videos_changed.exists():
            break
        videos_changed.unlink()
    raise typer.Exit(1)


def _parse(words: list[str]) -> tuple[list[Path], list[str], list[str], int | None]:
    """Files of settings, settings as NAME=VALUE, and the arguments for Snakemake.

    Lastly the cores, if those are only cores and targets. Other options may ask for its messages.
    """
    from snakemake.cli import get_argument_parser
    from snakemake.exceptions import CliException

    parser = argparse.ArgumentParser("courtside run", allow_abbrev=False, add_help=False)
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    parser.add_argument("--configfile", "--configfiles", type=Path, action="append", default=[])
    ours, rest = parser.parse_known_args(words)
    # Only Snakemake's parser can tell a setting from an option's value, as in --resources gpu=4.
    parser = get_argument_parser()
    parser.usage, parser.prog = "courtside run VIDEOS [-o DIR] [ARGUMENTS]", "courtside run"
    try:
        theirs = parser.parse_intermixed_args(rest)
    except CliException as error:
        raise CourtsideError(str(error)) from error
    if theirs.directory or theirs.snakefile:
        raise CourtsideError("Use -o in place of --directory. The Snakefile is courtside's own.")

    targets = [word for word in theirs.targets if _is_target(word)]
    pairs = [word for word in theirs.targets if word not in targets]
    # Of other videos, as when the shell has expanded *.mp4, `stated_settings` says more.
    if unknown := [word for word in pairs if "=" not in word and not Path(word).is_file()]:
        raise CourtsideError(
            f"`{unknown[0]}` is neither a setting, as in fps=5, nor a target: "
            f"{', '.join(TARGETS)}, or a file under results/."
        )
    shipped = {path.name: str(path) for path in SNAKEFILE.parent.glob("workflow/profiles/*")}
    arguments = [] if targets else ["report"]
    for previous, word in pairwise(["", *rest]):
        if word not in pairs:
            arguments.append(shipped.get(word, word) if previous == "--profile" else word)
    if theirs.cores is None and not theirs.profile:
        arguments += ["--cores", "all"]
    if theirs.quiet is None and not theirs.dryrun:
        arguments += ["--quiet", "rules", "host"]
    options = [
        word for word in rest if word.startswith("-") and not word.startswith(("--cores", "-c"))
    ]
    cores = None if options or theirs.profile else theirs.cores or os.cpu_count() or 1
    return ours.configfile, [*ours.config, *pairs], arguments, cores


@contextmanager
def _listing_kept_in(log: Path, caches: list[str]) -> Iterator[None]:
    """One bar takes the place of Snakemake's messages. Its warnings and errors still show."""
    log.parent.mkdir(exist_ok=True)
    handler = logging.FileHandler(log, encoding="utf-8", errors="replace")

    def is_shown(record: logging.LogRecord) -> bool:
        handler.handle(record)
        # Snakemake takes the jobs that Ctrl-C ended for failures.
        if interrupted.is_set():
            return False
        return record.levelno > logging.INFO or str(record.msg).startswith("Nothing to be done")

    (logger := logging.getLogger("snakemake.logging")).addFilter(is_shown)
    os.environ[ONE_BAR] = " ".join(caches)
    try:
        yield
    finally:
        del os.environ[ONE_BAR]
        logger.removeFilter(is_shown)
        handler.close()


def _snakemake(arguments: list[str]) -> bool:
    """Whether it succeeded. It runs in this process, so whatever ends the one ends the other."""
    from snakemake.cli import main

    logging.getLogger("snakemake").propagate = False  # It prints its messages itself.
    try:
        main(arguments)
    except SystemExit as ending:
        return not ending.code
    return True


def _is_target(word: str) -> bool:
    return word in TARGETS or Path(word).parts[:1] == ("results",)


def _with_absolute_paths(stated: Any, checked: Any) -> Any:
    """What the user `stated`, with each path that the `checked` settings hold."""
    if isinstance(checked, Path):
        return str(checked.absolute())
    if isinstance(checked, tuple) and all(isinstance(path, Path) for path in checked):
        return [str(path.absolute()) for path in checked]
    if isinstance(stated, Mapping):
        return {
            k: _with_absolute_paths(v, getattr(checked, str(k), None)) for k, v in stated.items()
        }
    return stated
