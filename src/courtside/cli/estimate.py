"""The command that tells what a run will cost."""

import logging
import os
import shutil
from typing import Annotated

import typer

from courtside.cli.options import Config, ConfigFile, Pairs, Videos, stated_settings
from courtside.errors import CourtsideError

log = logging.getLogger(__name__)

CORES = os.cpu_count() or 1


def estimate(
    videos: Videos,
    pairs: Pairs = None,
    cores: Annotated[int, typer.Option(min=1, help="Default: this machine's.")] = CORES,
    config: Config = None,
    configfile: ConfigFile = None,
) -> None:
    """Tell the time and disk that a run will take, by trying a few seconds of the videos here."""
    from courtside.runner.calls import limit_threads

    limit_threads(1)
    from tqdm import tqdm

    from courtside.corpus.videos import find_videos
    from courtside.progress import format_duration
    from courtside.runner.estimate import try_out
    from courtside.runner.resources import busy_cores
    from courtside.settings.loading import load_settings
    from courtside.video.clock import opening
    from courtside.video.decoder import BrokenVideo
    from courtside.video.length import stated_length

    stated = stated_settings([configfile], [*(config or []), *(pairs or [])])
    settings = load_settings(stated | {"videos": str(videos)})
    lengths = {}
    for path in find_videos(videos.expanduser()).values():
        try:
            if (length := stated_length(path, settings.start, settings.end)).seconds:
                opening(path)
                lengths[path] = length
        except BrokenVideo as error:
            log.warning("Left out: %s", error)
    if not lengths:
        part = " after `start`" if settings.start else ""
        raise CourtsideError(f"{videos}: no video can be read{part}.")
    seconds = sum(length.seconds for length in lengths.values())
    noun = "videos" if len(lengths) > 1 else "video"
    print(f"{len(lengths)} {noun}, {format_duration(seconds)} in all.", flush=True)

    def shown(size: float) -> str:
        return tqdm.format_sizeof(size, "B")

    # What the stages say of an excerpt need not hold for its video.
    logging.disable(logging.WARNING)
    try:
        costs = try_out(lengths, settings, cores)
    finally:
        logging.disable(logging.NOTSET)
    print(f"\n{'target':<10}{f'on {cores} cores':>14}{'CPU time':>12}{'disk':>10}")
    for target, (cpu, size) in costs.items():
        wall, total = format_duration(cpu / busy_cores(cores, len(lengths))), format_duration(cpu)
        print(f"{target:<10}{wall:>14}{total:>12}{shown(size):>10}")
    free = shutil.disk_usage(".").free
    verdict = "" if max(cost.bytes for cost in costs.values()) < free else ", which is too little"
    print(f"\nThis disk has {shown(free)} free{verdict}.")
    print("Each row is a whole run on idle cores, without training. The usual one is `report`.")
