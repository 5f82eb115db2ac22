"""Running the workflow in a folder, as users do."""

import atexit
import multiprocessing
import os
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"

# Imports are most of a short run's time, so each run is forked from a process that has done them.
FORKING = multiprocessing.get_context("forkserver")
FORKING.set_forkserver_preload(
    ["pytest", "snakemake.cli", "courtside.runner.check", "courtside.runner.staleness"]
)


def _snakemake(arguments, environment, output):
    from snakemake.cli import main

    os.environ.clear()
    os.environ.update(environment)
    with Path(output).open("a") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    sys.argv = ["snakemake", *arguments]
    try:
        main(arguments)
    finally:
        atexit._run_exitfuncs()


@dataclass
class Project:
    folder: Path
    config: dict
    printed: str = ""
    snakefile: Path = SNAKEFILE

    def snakemake(self, *arguments, cores=2, **config):
        config = self.config | config
        command = list(arguments)
        if cores:
            command += ["--cores", str(cores)]
        command += ["--snakefile", self.snakefile, "--directory", self.folder]
        if settings := [f"{key}={value}" for key, value in config.items() if value is not None]:
            command += ["--config", *settings]
        with tempfile.NamedTemporaryFile("r") as output:
            job = list(map(str, command)), dict(os.environ), output.name
            (process := FORKING.Process(target=_snakemake, args=job)).start()
            process.join()
            return CompletedProcess(command, process.exitcode, output.read())

    def jobs(self, *arguments, **config):
        """How many jobs of each rule a run starts."""
        run = self.snakemake(*arguments, **config)
        assert run.returncode == 0, run.stdout
        self.printed = run.stdout
        return Counter(re.findall(r"(?m)^(?:local)?(?:rule|checkpoint) (\w+):$", run.stdout))

    def plan(self, *targets, **config):
        return self.jobs(*targets, "--dry-run", **config)

    def __truediv__(self, name):
        return self.folder / name
