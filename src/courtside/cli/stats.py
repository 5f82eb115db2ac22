"""The command that describes a data set."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer


def stats(
    annotations: Annotated[list[Path], typer.Argument(help="Timed sentences. Several are added.")],
    verbs: Annotated[
        Path | None, typer.Option(help="Count the words of this list. Default: an English tagger.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Count videos, sentences and verbs, as in Table 1 of the sports narrative paper."""
    from courtside.corpus.annotations import read_annotations
    from courtside.corpus.statistics import describe_corpus
    from courtside.metrics.fce import read_verbs

    listed = read_verbs(verbs) if verbs else None
    figures = describe_corpus(list(map(read_annotations, annotations)), listed)
    print(json.dumps(figures, indent=1) if as_json else "\n".join(_lines(figures)))


def _lines(figures: dict[str, Any], indent: str = "") -> list[str]:
    lines = []
    for key, value in figures.items():
        label = indent + key.replace("_percent", ", percent").replace("_", " ").capitalize()
        if isinstance(value, dict):
            lines += ["", label, *_lines(value, "  ")]
        else:
            shown = "unknown" if value is None else f"{value:,}" if type(value) is int else None
            lines.append(f"{label:<32}{shown or f'{value:.{3 if value < 1 else 2}f}':>10}")
    return lines
