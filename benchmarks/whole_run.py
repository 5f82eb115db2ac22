"""CPU time of whole commands on 720p video at 30 fps, beside that of an earlier version.

    python benchmarks/whole_run.py FOLDER EARLIER_CHECKOUT [--seconds 300] [--work NAME] [--avx2]

The videos are cut from the footage in COURTSIDE_TEST_DATA, repeated to fill the time, and kept in
FOLDER. After a short run that converts their networks, both versions run in this environment, at
the same time and on the same core, since a shared machine's speed drifts. Linux only.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cost import Cost, job_costs, measure

from courtside import SNAKEFILE
from courtside.files import read_json
from courtside.stages.decode import decode
from courtside.video.picture import stretched
from courtside.video.reader import SampledVideo
from courtside.video.writer import write_video

SIZE, FPS = (1280, 720), 30
BREAK_SECONDS = 45
LIVE = ("plays/play_01", "plays/play_02", "plays/play_03", "broadcasts/tv_02", "broadcasts/tv_03")
LIVE += ("broadcasts/tv_10", "broadcasts/tv_17")
FIXED = ("amateur/gym_06",)
WORK = {
    "live": ("live", "report"),
    "fixed": ("fixed", "report"),
    "breaks": ("breaks", "report"),
    "features": ("live", "features"),
}
"""Each row's video and target."""
ONLY_AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OV_CPU_MAX_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "OPENCV_CPU_DISABLE": "AVX512-SKX",
}
"""For the networks and OpenCV. FFmpeg and NumPy are not held."""


class Stretch(NamedTuple):
    video: Path
    start: float = 0.0
    end: float | None = None


def pictures(stretches: Iterable[Stretch]) -> Iterator[np.ndarray]:
    for video, start, end in cycle(stretches):
        with tempfile.TemporaryDirectory() as folder:
            decode(video, index := Path(folder, "frames.h5"), FPS, start=start, end=end)
            yield from (
                stretched(picture, SIZE) for picture in SampledVideo(video, index).pictures()
            )


def footage(kind: str, data: Path) -> Iterator[np.ndarray]:
    """Breaks are a broadcast's close-ups, and other sports in place of adverts."""
    clips = (name.replace("/", "/videos/") for name in (FIXED if kind == "fixed" else LIVE))
    play = pictures(Stretch(data / f"{clip}.mp4") for clip in clips)
    if kind != "breaks":
        return play
    close_ups = [
        Stretch(data / f"broadcasts/videos/{video}.mp4", start, end)
        for video, label in read_json(data / "broadcasts/annotations.json").items()
        for start, end, _ in label["not_live"]
        if end - start > 3
    ]
    adverts = [Stretch(path, 0, 4) for path in sorted(data.glob("other/*.mp4"))]
    turns = cycle([play, pictures(adverts + close_ups)])
    return chain.from_iterable(islice(turn, BREAK_SECONDS * FPS) for turn in turns)


def run(video: Path, target: str, checkout: Path, output: Path) -> Cost:
    shutil.rmtree(output, ignore_errors=True)
    command = ["env", f"PYTHONPATH={checkout / 'src'}", sys.executable, "-m", "courtside", "run"]
    with output.with_suffix(".log").open("w") as log:
        return measure([*command, video, "-o", output, target, "--cores", "1"], log, log)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--work", nargs="+", choices=WORK, default=list(WORK))
    parser.add_argument("--avx2", action="store_true", help="As on a CPU without AVX-512.")
    options = parser.parse_args()
    os.environ.update(ONLY_AVX2 if options.avx2 else {})
    data = Path(os.environ.get("COURTSIDE_TEST_DATA", ""), "data").absolute()
    folder, seconds = options.folder.absolute() / str(options.seconds), options.seconds
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    if not (short := folder / "short.mp4").exists():
        write_video(short, islice(footage("live", data), FPS), FPS)

    for work in options.work:
        kind, target = WORK[work]
        if not (video := folder / f"{kind}.mp4").exists():
            write_video(video, islice(footage(kind, data), seconds * FPS), FPS)
        checkouts = options.earlier.absolute(), SNAKEFILE.parent
        outputs = folder / f"{work}-earlier", folder / work
        with ProcessPoolExecutor(2) as pool:
            list(pool.map(partial(run, short, target), checkouts, outputs))
            before, now = pool.map(partial(run, video, target), checkouts, outputs)
        print(
            f"{work}: {before.cpu_seconds / seconds:.2f} CPU-s per s earlier, and now "
            f"{now.cpu_seconds / seconds:.2f}, or {now.cpu_seconds / before.cpu_seconds:.0%}, "
            f"in {now.peak_bytes / 1e6:.0f} MB"
        )
        jobs = {name: job.cpu_seconds for name, job in job_costs(folder / work).items()}
        for name, spent in (jobs | {"start-up": now.cpu_seconds - sum(jobs.values())}).items():
            print(f"  {name:<12}{spent / seconds:>6.2f}{spent / now.cpu_seconds:>6.0%}", flush=True)


if __name__ == "__main__":
    main()
