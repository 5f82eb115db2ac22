"""The scores of a study's systems -> its tables and plots."""

from collections.abc import Sequence
from pathlib import Path

from courtside.experiments.layout import Layout
from courtside.experiments.plots import write_plots
from courtside.experiments.results import Results
from courtside.experiments.tables import write_tables


def experiment_report(
    layout: Layout, runs: Path, seeds: Sequence[int], folder: Path, plots: Path
) -> None:
    results = {
        name: Results([runs / run / f"seed{seed}/scored/scores.json" for seed in seeds])
        for name, run in layout.rows.items()
    }
    write_tables(folder, layout, results)
    write_plots(plots, layout, results)
