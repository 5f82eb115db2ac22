"""The command that tells what a run will cost."""

import logging
import os
import shutil
from pathlib import Path
from typing import Annotated, Any

import typer

from courtside.errors import CourtsideError

log = logging.getLogger(__name__)


def estimate(
    videos: Annotated[Path, typer.Argument(help="A video, or a folder of them.")],
    cores: Annotated[int, typer.Option(min=1, help="Default: this machine's.")] = os.cpu_count()
    or 1,
    configfile: Annotated[Path | None, typer.Option(help="Settings, as for Snakemake.")] = None,
    config: Annotated[
        list[str] | None, typer.Option(help="One setting, such as preset=thorough. Repeatable.")
    ] = None,
) -> None:
    """Tell the time and disk that a run will take, by trying a few seconds of the videos here."""
    from courtside.jobs.calls import limit_threads

    limit_threads(1)
    from tqdm import tqdm

    from courtside.corpus.videos import find_videos
    from courtside.jobs.trial import try_out
    from courtside.perception.backends import find_pretrained, needed_downloads
    from courtside.progress import spoken
    from courtside.settings.loading import load_settings
    from courtside.video.decoder import BrokenVideo
    from courtside.video.length import stated_length

    settings = load_settings(_settings(configfile, config or []) | {"videos": videos})
    lengths = {}
    for path in find_videos(videos.expanduser(), skip=Path("results")).values():
        try:
            if (length := stated_length(path, settings.start, settings.end)).seconds:
                lengths[path] = length
        except BrokenVideo as error:
            log.warning("Left out: %s", error)
    if not lengths:
        raise CourtsideError(
            f"{videos}: no video can be read{' after `start`' * bool(settings.start)}."
        )
    seconds = sum(length.seconds for length in lengths.values())
    print(f"{len(lengths)} video{'s' * (len(lengths) > 1)}, {spoken(seconds)} in all.", flush=True)
    for name in needed_downloads(settings):
        find_pretrained(name).fetch()

    def shown(size: float) -> str:
        return tqdm.format_sizeof(size, "B")

    costs = try_out(lengths, settings)
    print(f"\n{'target':<10}{f'on {cores} cores':>14}{'CPU time':>12}{'disk':>10}")
    for target, (cpu, size) in costs.items():
        print(f"{target:<10}{spoken(cpu / cores):>14}{spoken(cpu):>12}{shown(size):>10}")
    free = shutil.disk_usage(".").free
    verdict = "" if sum(cost.bytes for cost in costs.values()) < free else ", which is too little"
    print(f"\nThis disk has {shown(free)} free{verdict}. Training is not counted.")


def _settings(file: Path | None, pairs: list[str]) -> dict[str, Any]:
    from snakemake.cli import parse_config
    from snakemake.common.configfile import load_configfile
    from snakemake.utils import update_config
    from snakemake_interface_common.exceptions import WorkflowError

    try:
        values = load_configfile(file) if file else {}
        update_config(values, parse_config(pairs))
    except (OSError, ValueError, WorkflowError) as error:
        raise CourtsideError(f"The settings cannot be read: {error}") from error
    return values
