"""Each stage's own CPU time on one video, beside that of decoding it.

    python benchmarks/stage_costs.py VIDEO

Each runs alone on one thread, with its networks loaded, and the time that it takes only to be
given its pictures is counted apart.
"""

import argparse
import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from tabulate import tabulate

from courtside.cache.store import Cache
from courtside.loaded import keeping_models
from courtside.runner.calls import Call, limit_threads, run_stage, video_call
from courtside.settings.loading import load_settings
from courtside.settings.run import Settings
from courtside.stages.table import VIDEO_STAGES
from courtside.video.decoder import Decoder

WARM_UP_SECONDS = 3


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def read_pictures(call: Call) -> None:
    stage = getattr(import_module(f"courtside.stages.{call.stage}"), call.stage)
    if hasattr(stage, "plan"):
        work = stage.plan(**call.arguments)
        # Cropping is the stage's own work.
        deque(work.source.share([work.view(0)._replace(crop=None)])[0], 0)


def stage_costs(video: Path, settings: Settings) -> list[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        for stage in VIDEO_STAGES:
            call = video_call(stage, settings, settings.compute, video, folder, folder)
            whole, pictures = (cpu_seconds(partial(do, call)) for do in (run_stage, read_pictures))
            seconds = Cache(folder / "frames.h5").header.duration
            rows.append((stage.name, (whole - pictures) / seconds, pictures / seconds))
    with Decoder(video) as decoder:
        return [*rows, ("decoding alone", cpu_seconds(partial(deque, decoder, 0)) / seconds, 0)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("video", type=Path)
    video = parser.parse_args().video
    limit_threads(1)
    with keeping_models():
        stage_costs(video, load_settings({"videos": video, "end": WARM_UP_SECONDS}))
        rows = stage_costs(video, load_settings({"videos": video}))
    print(tabulate(rows, ["CPU-s per s", "Own", "Pictures"], floatfmt=".3f"))


if __name__ == "__main__":
    main()
