"""A study's scores as CSV, Markdown and LaTeX."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tabulate import tabulate

from courtside.experiments.layout import Layout
from courtside.experiments.results import Results, difference
from courtside.experiments.study import MEASURES
from courtside.files import write_csv, write_text

WORDS = {"Bleu_": "BLEU-", "ROUGE_L": "ROUGE-L", "FCE_change": "FCE against METEOR"}


def heading(measure: str) -> str:
    events, _, name = measure.partition(".")
    for key, word in WORDS.items():
        name = name.replace(key, word)
    return {"proposals": name, "model": "Parameters"}.get(events, f"{name}, {events}")


def write_tables(folder: Path, layout: Layout, results: Mapping[str, Results]) -> None:
    columns = [own for own in layout.columns if any(own in row for row in results.values())]
    head = ["System", *map(heading, columns)]
    body = [[name, *(_cell(row, own) for own in columns)] for name, row in results.items()]
    latex = tabulate(body, head, "latex_booktabs", disable_numparse=True)
    write_text(folder / "table.tex", latex.replace("±", r"$\pm$") + "\n")

    claims = [
        [heading(claim.measure), claim.higher, claim.lower, found.mean, found.margin, found.verdict]
        for claim in layout.claims
        if claim.measure in results[claim.higher] and claim.measure in results[claim.lower]
        for found in [difference(results[claim.higher], results[claim.lower], claim.measure)]
    ]
    parts = [_markdown(head, body), _note(results)]
    if claims:
        shown = [[*own[:3], f"{own[3]:+.2f} ± {own[4]:.2f}", own[5]] for own in claims]
        parts.append(_markdown(["Measure", "Claimed", "to be above", "By (95%)", "Verdict"], shown))
    write_text(folder / "table.md", "\n\n".join(parts) + "\n")

    _csv(
        folder / "orderings.csv", ["measure", "higher", "lower", "by", "margin", "verdict"], claims
    )
    pairs = [(name, row, own) for name, row in results.items() for own in MEASURES if own in row]
    means = ([name, own, *row.spread(own)] for name, row, own in pairs)
    _csv(folder / "table.csv", ["system", "measure", "mean", "deviation"], means)
    each = (
        [name, seed["seed"], own, seed["measures"][own]]
        for name, row, own in pairs
        for seed in row.seeds
    )
    _csv(folder / "seeds.csv", ["system", "seed", "measure", "value"], each)


def _cell(row: Results, measure: str) -> str:
    if measure not in row:
        return ""
    mean, deviation = row.spread(measure)
    if measure == "model.parameters":
        return f"{mean / 1e6:.2f} M"
    return f"{mean:.1f} ± {deviation:.1f}" if len(row.seeds) > 1 else f"{mean:.1f}"


def _note(results: Mapping[str, Results]) -> str:
    first = next(iter(results.values())).seeds
    note = f"In percent, on {first[0]['videos']} test videos. "
    if len(first) > 1:
        note += f"Each cell is the mean ± the standard deviation of {len(first)} seeds."
    else:
        note += "With one seed, nothing is known of the noise of training."
    if chose := max(own["not_held_out"] for row in results.values() for own in row.seeds):
        note += f" {chose} of the videos also chose the checkpoints, which flatters the scores."
    return note


def _markdown(head: Sequence[str], body: Iterable[Sequence]) -> str:
    def plain(cell: str) -> str:
        return re.sub(r"[\\|*`<>\[\]&~]|\b_|_\b", r"\\\g<0>", " ".join(cell.split()))

    return tabulate([list(map(plain, row)) for row in body], head, "github", disable_numparse=True)


def _csv(path: Path, head: Sequence[str], rows: Iterable[Sequence]) -> None:
    rounded = ([round(own, 4) if isinstance(own, float) else own for own in row] for row in rows)
    write_csv(path, [head, *rounded])
