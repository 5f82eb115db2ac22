"""The scores of a study's systems -> its tables and plots."""

from collections.abc import Sequence
from pathlib import Path

from courtside.experiments.layout import Layout
from courtside.experiments.plots import write_plots
from courtside.experiments.results import Results, read_seed
from courtside.experiments.tables import write_tables


def experiment_report(layout: Layout, folder: Path, seeds: Sequence[int], folds: int) -> None:
    results = {
        name: Results([read_seed(folder / "runs" / run, seed, folds) for seed in seeds])
        for name, run in layout.rows.items()
    }
    write_tables(folder, layout, results)
    write_plots(folder / "plots", layout, results)
