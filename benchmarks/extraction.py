"""CPU time and peak memory of every extraction job, on 60 s of 720p video.

    python benchmarks/extraction.py [VIDEO ...] [--precision fp32]

The videos are joined, repeated and scaled to make that minute. Without any, plays are simulated.
The real workflow runs, so imports, model loading and Snakemake itself are counted. Linux only.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path

import numpy as np
import psutil

from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.video.decoder import Decoder
from courtside.video.picture import PictureMaker
from courtside.video.writer import write_video

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
WIDTH, HEIGHT, FPS = 1280, 720, 30


def pictures(videos: list[Path]) -> Iterator[np.ndarray]:
    for video in cycle(videos):
        with Decoder(video) as decoder:
            yield from map(PictureMaker(WIDTH, HEIGHT), decoder)
    for seed in count():
        yield from render(simulate_play(seed, fps=FPS), WIDTH, HEIGHT)


def measure(command: list[str]) -> tuple[dict[str, tuple[float, float]], float, float]:
    """Each stage's CPU seconds and peak GB as last polled, then the kernel's exact totals."""
    stages = {}
    workflow = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        finished, status, usage = os.wait4(workflow.pid, os.WNOHANG)
        if finished:
            break
        for job in workflow.children(recursive=True):
            try:
                words = job.cmdline()
                if words[1:4] == ["-m", "courtside", "stage"]:
                    state = Path(f"/proc/{job.pid}/status").read_text()
                    peak = int(state.split("VmHWM:")[1].split()[0])
                    stages[words[4]] = sum(job.cpu_times()[:2]), peak * 1024 / 1e9
            except (psutil.Error, OSError, IndexError):
                continue  # It ended while we looked.
        time.sleep(0.1)
    if status:
        sys.exit(f"The workflow failed: {' '.join(command)}")
    return stages, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("videos", nargs="*", type=Path)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--precision", choices=["auto", "fp32"], default="auto")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "clip.mp4")
        write_video(video, islice(pictures(options.videos), options.seconds * FPS), FPS)
        command = [sys.executable, "-m", "snakemake", "features", "--cores", "2"]
        command += ["--snakefile", str(SNAKEFILE), "--directory", folder, "--config", "device=cpu"]
        stages, seconds, peak = measure(
            [*command, f"videos={video}", f"precision={options.precision}"]
        )
        caches = sum(path.stat().st_size for path in Path(folder).glob("results/features/*/*.h5"))

    print(f"{'stage':<12}{'CPU-s per s':>12}{'peak GB':>9}")
    for name, (cpu, memory) in [*stages.items(), ("all", (seconds, peak))]:
        print(f"{name:<12}{cpu / options.seconds:>12.2f}{memory:>9.2f}")
    print(f"Caches: {caches / 1e6 * 60 / options.seconds:.0f} MB a minute")


if __name__ == "__main__":
    main()
