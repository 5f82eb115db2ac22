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
    only_available: bool = False,
    not_held_out: Path | None = None,
) -> None:
    """Write what `courtside score --json` prints. Videos with no references are ignored.

    `not_held_out` lists the scored videos that also chose the checkpoint.
    """
    method = Method(
        protocol=protocol, true_events=true_events, verbs=verbs, only_available=only_available
    )
    scores = score_files(predictions, references, method, bootstrap=bootstrap, seed=seed)
    if not_held_out and (videos := not_held_out.read_text("utf-8").splitlines()):
        scores["videos_that_chose_the_checkpoint"] = len(videos)
    write_json(output, scores)
