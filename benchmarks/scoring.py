"""CPU time and memory of `courtside score`, beside the official method's.

    python benchmarks/scoring.py PREDICTIONS REFERENCES...

Both run as fresh processes, one after the other. Time and memory include their Java. It exits with
an error if the scores differ, or if courtside takes over a third of the time or over 3 GB.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from cost import measure


def run_scorer(*arguments: str) -> tuple[dict[str, float], float, float]:
    """A Python command's JSON, its CPU-seconds and its peak GB."""
    with tempfile.TemporaryFile() as output:
        cost = measure([sys.executable, *arguments], output)
        output.seek(0)
        return json.load(output), cost.cpu_seconds, cost.peak_bytes / 1e9


def main(*files: str) -> None:
    ours, seconds, gigabytes = run_scorer("-m", "courtside", "score", *files, "--json")
    print(f"courtside  {seconds:6.1f} CPU-s  {gigabytes:.2f} GB  METEOR {ours['METEOR']:.4f}")
    baseline = str(Path(__file__).with_name("scoring_baseline.py"))
    theirs, their_seconds, their_gigabytes = run_scorer(baseline, *files)
    print(
        f"baseline   {their_seconds:6.1f} CPU-s  {their_gigabytes:.2f} GB  "
        f"METEOR {theirs['METEOR']:.4f}"
    )
    difference = max(abs(ours[name] - value) for name, value in theirs.items())
    print(f"time ratio {seconds / their_seconds:.2f}; largest difference {difference:.1e} points")
    if difference > 0.001 or seconds > their_seconds / 3 or gigabytes > 3:
        sys.exit("A target is missed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions")
    parser.add_argument("references", nargs="+")
    arguments = parser.parse_args()
    main(arguments.predictions, *arguments.references)
