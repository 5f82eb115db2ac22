"""Running the workflow in a folder, as users do."""

import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"


@dataclass
class Project:
    folder: Path
    config: dict
    printed: str = ""
    snakefile: Path = SNAKEFILE

    def snakemake(self, *arguments, **config):
        config = self.config | config
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "2"]
        command += ["--snakefile", self.snakefile, "--directory", self.folder]
        if settings := [f"{key}={value}" for key, value in config.items() if value is not None]:
            command += ["--config", *settings]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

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
