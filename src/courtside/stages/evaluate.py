"""Predictions and references in, scores.json out."""

from collections.abc import Sequence
from pathlib import Path

from courtside.files import write_json
from courtside.metrics.method import Method
from courtside.metrics.scoring import score_files


def evaluate(
    predictions: Path,
    references: Sequence[Path],
    output: Path,
    *,
    protocol: int = 2019,
    true_events: bool = False,
    bootstrap: int = 0,
    verbs: Path | None = None,
    seed: int = 0,
) -> None:
    """Write what `courtside score --json` prints. Videos with no references are ignored."""
    method = Method(protocol=protocol, true_events=true_events, verbs=verbs)
    write_json(output, score_files(predictions, references, method, bootstrap=bootstrap, seed=seed))
