"""A trained model's losses, as a picture."""

import csv
from itertools import groupby
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from courtside.files import atomic, read_text


def draw_curves(curves: Path, picture: Path) -> None:
    """A panel for each phase, since their losses measure different things."""
    rows = csv.DictReader(read_text(curves).splitlines())
    phases = {name: list(group) for name, group in groupby(rows, lambda row: row.get("phase", ""))}
    figure = Figure((5, 2.6 * len(phases)), layout="constrained")
    panels = figure.subplots(len(phases), squeeze=False)[:, 0]
    for panel, (name, epochs) in zip(panels, phases.items(), strict=True):
        for split in ("train", "validation"):
            if epochs[0].get(column := f"{split}_loss"):
                points = [(int(row["epoch"]), float(row[column])) for row in epochs]
                panel.plot(*zip(*points, strict=True), ".-", label=split)
        panel.set(title=name.replace("_", " "), xlabel="Epoch", ylabel="Loss")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        panel.legend()
    with atomic(picture) as partial:
        figure.savefig(partial)
