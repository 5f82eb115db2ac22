"""Running the workflow again after edits, so that subtitles, exports and the report follow."""

import subprocess
import sys
import threading

from courtside import SNAKEFILE
from courtside.review.folder import RunFolder
from courtside.runner.latest import SETTINGS_FILE

QUIET_SECONDS = 2.0
"""Edits that follow one another within this share a run."""
LOG = "logs/review.log"


class Reruns:
    def __init__(self, run: RunFolder) -> None:
        self._run, self._lock = run, threading.Lock()
        self._timer: threading.Timer | None = None
        self._asked = self._done = 0
        self._problem: str | None = None

    def ask(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._asked += 1
        self._timer = threading.Timer(QUIET_SECONDS, self.finish)
        self._timer.daemon = True
        self._timer.start()

    def state(self) -> dict[str, object]:
        return {"busy": self._done < self._asked, "problem": self._problem}

    def finish(self) -> None:
        """Returns once everything that was asked for is made."""
        with self._lock:
            if (asked := self._asked) > self._done:
                self._problem, self._done = self._snakemake(), asked

    def _snakemake(self) -> str | None:
        root = self._run.root
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "report",
            "--cores",
            "all",
            "--rerun-incomplete",
        ]
        command += ["--snakefile", str(SNAKEFILE), "--directory", str(root)]
        command += ["--configfile", str(self._run.results / SETTINGS_FILE)]
        (root / LOG).parent.mkdir(exist_ok=True)
        with (root / LOG).open("wb") as log:
            failed = subprocess.run(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            ).returncode
        cause = f"Your edits are saved, but the report was not remade. See {root / LOG}."
        return cause if failed else None
