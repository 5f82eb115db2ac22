"""How long a dry run over many videos takes, before and after they are indexed.

    python benchmarks/dry_run.py FOLDER [--count 2000]

Which videos can be read is known only from their index, so the second run lists far more jobs.
The videos are tiny and plain, and are kept in FOLDER. Linux only.
"""

import argparse
import re
import shutil
from pathlib import Path

import numpy as np
from cost import Cost, measure_workflow

from courtside.video.writer import write_video


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=2000)
    options = parser.parse_args()

    videos, run, log = (options.folder.absolute() / name for name in ("videos", "run", "dry.log"))
    for folder in (videos, run):
        shutil.rmtree(folder, ignore_errors=True)
    write_video(videos / "0.mp4", [np.full((96, 160, 3), 128, np.uint8)] * 10, 10)
    for number in range(1, options.count):
        shutil.copy(videos / "0.mp4", videos / f"{number}.mp4")

    def snakemake(*arguments: str) -> Cost:
        settings = ["--cores", "2", "--config", f"videos={videos}"]
        return measure_workflow([*arguments, *settings], run, log)

    def dry_run(state: str, target: str) -> None:
        wall, cpu, _ = snakemake(target, "--dry-run")
        jobs = re.findall(r"^total +(\d+)", log.read_text(), re.MULTILINE)[-1]
        print(f"{state}, {target}: {jobs} jobs, {wall:.0f} s on the clock, {cpu:.0f} CPU-s")

    dry_run("New", "all")
    snakemake("results/videos.tsv")
    dry_run("Indexed", "features")
    dry_run("Indexed", "all")


if __name__ == "__main__":
    main()
