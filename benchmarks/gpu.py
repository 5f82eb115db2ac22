"""Check every path that a GPU takes against fp32 on the CPU, and time both.

    python benchmarks/gpu.py [--device cuda] [pytest's options]

The checks are tests/perception/test_cuda.py. `--device cpu` sends the same torch code through the
CPU. Without COURTSIDE_TEST_DATA, YOLO, RAFT and the real clip are skipped.
"""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

import pytest
from tabulate import tabulate

from courtside.devices import torch_device
from courtside.errors import CourtsideError

CHECKS = Path(__file__).parents[1] / "tests" / "perception" / "test_cuda.py"


class Timings:
    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        rows = [
            dict(report.user_properties) | {"Check": outcome}
            for outcome in ("passed", "failed")
            for report in terminalreporter.stats.get(outcome, [])
            if report.user_properties
        ]
        terminalreporter.write_line(tabulate(rows, "keys", floatfmt=".3f"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    options, others = parser.parse_known_args()
    try:
        os.environ["COURTSIDE_TEST_DEVICE"] = str(torch_device(options.device))
    except CourtsideError as error:
        sys.exit(str(error))
    sys.exit(pytest.main([str(CHECKS), "-q", "--disable-warnings", *others], [Timings()]))


if __name__ == "__main__":
    main()
