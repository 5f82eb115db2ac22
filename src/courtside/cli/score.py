"""Commands that score captions, ours or anyone's."""

import json
from pathlib import Path
from typing import Annotated

import typer

from courtside.metrics.method import Method

Predictions = Annotated[
    Path, typer.Argument(help="ActivityNet's submission format, or COCO's caption results.")
]
References = Annotated[
    list[Path], typer.Argument(help="ActivityNet's or COCO's format, or {video: paragraph}.")
]
Protocol = Annotated[
    int, typer.Option(metavar="2017|2018|2019", help="The year of the dense scorer to match.")
]
TrueEvents = Annotated[
    bool,
    typer.Option("--true-events", help="Score each sentence against its own event, as one corpus."),
]
Paragraph = Annotated[
    bool, typer.Option("--paragraph", help="Join each video's sentences; score as one corpus.")
]
OnlyAvailable = Annotated[
    bool, typer.Option("--only-available", help="Leave out videos with no prediction.")
]
Soda = Annotated[
    str, typer.Option(metavar="merged|best|mean", help="How SODA_c uses several reference files.")
]
Spice = Annotated[bool, typer.Option("--spice", help="Add SPICE. Needs CoreNLP's models.")]
Verbs = Annotated[Path | None, typer.Option(help="FCE's verbs, as text. Default: basketball's.")]
Bootstrap = Annotated[int, typer.Option(help="Resamples of videos for 95% intervals.")]
Seed = Annotated[int, typer.Option(help="Seed of the resampling.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, with all details.")]


def score(
    predictions: Predictions,
    references: References,
    protocol: Protocol = 2019,
    true_events: TrueEvents = False,
    paragraph: Paragraph = False,
    only_available: OnlyAvailable = False,
    soda: Soda = "merged",
    spice: Spice = False,
    verbs: Verbs = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show FCE's verbs and factors for each sentence.")
    ] = False,
    bootstrap: Bootstrap = 0,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score captions and their times as the official scorers do."""
    from courtside.metrics.scoring import score_files
    from courtside.metrics.table import format_scores

    method = Method(protocol, true_events, paragraph, only_available, soda, spice, verbs)
    result = score_files(
        predictions, references, method, bootstrap=bootstrap, seed=seed, explain=explain
    )
    print(json.dumps(result, indent=1) if as_json else format_scores(result))


def compare(
    a: Predictions,
    b: Predictions,
    references: References,
    protocol: Protocol = 2019,
    true_events: TrueEvents = False,
    paragraph: Paragraph = False,
    only_available: OnlyAvailable = False,
    soda: Soda = "merged",
    spice: Spice = False,
    verbs: Verbs = None,
    bootstrap: Bootstrap = 1000,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Score two sets of predictions on the same videos, and give B minus A with its interval."""
    from courtside.metrics.scoring import compare_files
    from courtside.metrics.table import format_comparison

    method = Method(protocol, true_events, paragraph, only_available, soda, spice, verbs)
    result = compare_files(a, b, references, method, bootstrap=bootstrap, seed=seed)
    print(json.dumps(result, indent=1) if as_json else format_comparison(result))
