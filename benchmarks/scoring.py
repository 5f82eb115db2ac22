"""CPU time and memory of `courtside score`, beside the official method's.

    python benchmarks/scoring.py PREDICTIONS REFERENCES...

Both run as fresh processes, one after the other. Time and memory include their Java. It exits with
an error if the scores differ, or if courtside takes over a third of the time or over 3 GB.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil


def measure(*arguments: str) -> tuple[dict[str, float], float, float]:
    """A Python command's JSON, its CPU-seconds, and the peak GB of all its processes together."""

    def children_seconds() -> float:
        times = psutil.Process().cpu_times()
        return times.children_user + times.children_system

    before, peak = children_seconds(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen([sys.executable, *arguments], stdout=output)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        output.seek(0)
        return json.load(output), children_seconds() - before, peak / 1e9


def main(*files: str) -> None:
    ours, seconds, gigabytes = measure("-m", "courtside", "score", *files, "--json")
    print(f"courtside  {seconds:6.1f} CPU-s  {gigabytes:.2f} GB  METEOR {ours['METEOR']:.4f}")
    baseline = str(Path(__file__).with_name("scoring_baseline.py"))
    theirs, their_seconds, their_gigabytes = measure(baseline, *files)
    print(
        f"baseline   {their_seconds:6.1f} CPU-s  {their_gigabytes:.2f} GB  "
        f"METEOR {theirs['METEOR']:.4f}"
    )
    difference = max(abs(ours[name] - value) for name, value in theirs.items())
    print(f"time ratio {seconds / their_seconds:.2f}; largest difference {difference:.1e} points")
    if difference > 0.001 or seconds > their_seconds / 3 or gigabytes > 3:
        sys.exit("A target is missed.")


if __name__ == "__main__":
    main(*sys.argv[1:])
