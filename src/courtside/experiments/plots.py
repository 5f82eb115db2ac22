"""A study's scores as pictures, each in PNG and PDF."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from courtside.experiments.layout import Layout, Line
from courtside.experiments.results import Results
from courtside.experiments.study import BLIND, CONTROLS, SHUFFLED
from courtside.experiments.tables import heading
from courtside.files import atomic

DASHES = {BLIND: "--", SHUFFLED: ":"}
PANELS_ACROSS = 4


def write_plots(folder: Path, layout: Layout, results: Mapping[str, Results]) -> None:
    # A system's name may have dollar signs.
    with matplotlib.rc_context({"text.parse_math": False, "axes.grid": True, "grid.alpha": 0.3}):
        figures = {"systems": _systems(layout.columns, results)}
        figures |= {line.setting: _sweep(line, results) for line in layout.lines}
        if layout.recall_curves:
            figures["recall"] = _recall([*layout.recall_curves, *CONTROLS], results)
        for name, figure in figures.items():
            for ending in ("png", "pdf"):
                with atomic(folder / f"{name}.{ending}") as partial:
                    figure.savefig(partial, dpi=110)


def _systems(columns: Sequence[str], results: Mapping[str, Results]) -> Figure:
    """A dot for each seed, and a stroke at their mean."""
    shown = [column for column in columns if column != "model.parameters"] or columns
    across, down = min(len(shown), PANELS_ACROSS), -(-len(shown) // PANELS_ACROSS)
    figure = Figure((1.5 + 2.4 * across, down * (0.7 + 0.22 * len(results))), layout="constrained")
    panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    for panel, measure in zip(panels, shown, strict=False):
        for place, (name, row) in enumerate(results.items()):
            if measure in row:
                colour = "grey" if name in CONTROLS else "C0"
                panel.plot(row[measure], [place] * len(row.seeds), ".", color=colour, alpha=0.6)
                panel.plot(row[measure].mean(), place, "|", color=colour, markersize=11, mew=2)
        panel.set_title(heading(measure), fontsize="medium")
    panels[0].set_yticks(range(len(results)), list(results))
    panels[0].invert_yaxis()
    for panel in panels[len(shown) :]:
        panel.set_visible(False)
    return figure


def _sweep(line: Line, results: Mapping[str, Results]) -> Figure:
    figure = Figure((3.6 * len(line.measures) + 0.6, 3.2), layout="constrained")
    panels = figure.subplots(1, len(line.measures), squeeze=False)[0]
    for panel, measure in zip(panels, line.measures, strict=True):
        points = [
            (value, *results[name].spread(measure))
            for name, value in line.values.items()
            if measure in results[name]
        ]
        values, means, deviations = np.reshape(sorted(points), (-1, 3)).T
        panel.errorbar(values, means, deviations, marker="o", capsize=3)
        panel.set(xlabel=line.setting, ylabel=heading(measure), xticks=values)
        for name in filter(lambda name: measure in results[name], CONTROLS):
            panel.axhline(results[name][measure].mean(), color="grey", ls=DASHES[name], label=name)
    _legend(panels[0])
    return figure


def _recall(systems: Sequence[str], results: Mapping[str, Results]) -> Figure:
    figure = Figure((7, 3.8), layout="constrained")
    panel = figure.subplots()
    for name in systems:
        if curve := results[name].recall_curve():
            style: dict = {"color": "grey", "ls": DASHES[name]} if name in CONTROLS else {}
            panel.plot(
                *curve, label=f"{name} ({results[name]['proposals.AUC'].mean():.1f})", **style
            )
    panel.set(xlabel="Proposals for each video", ylabel="Average recall (%)", ylim=(0, 100))
    _legend(panel, title="System (AUC)", loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def _legend(panel: Axes, **options: Any) -> None:
    if panel.get_legend_handles_labels()[0]:
        panel.legend(fontsize="small", **options)
