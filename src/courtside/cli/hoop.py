"""Commands that fit the rim finder and the hoop judge."""

import json
from pathlib import Path
from typing import Annotated

import typer

from courtside.cli.detector import BoxFiles, Output, SquareAspect
from courtside.weights.catalog import SHIPPED_HOOP_JUDGE

CLIPS_HELP = "A folder of close views of one shot each, named made... or missed..."
Further = Annotated[bool, typer.Option("--further", help="Go on from the shipped weights.")]
Steps = Annotated[int, typer.Option(min=1)]
Seed = Annotated[int, typer.Option(min=0)]


def train_rims(
    boxes: BoxFiles,
    output: Output,
    square_aspect: SquareAspect = 1.0,
    further: Further = False,
    steps: Steps = 4000,
    device: str = "auto",
    seed: Seed = 0,
) -> None:
    """Train the rim finder. Run it again to resume."""
    from courtside.corpus.boxes import read_boxes
    from courtside.perception.hoop.training.fit_rims import train_rim_finder

    train_rim_finder(read_boxes(boxes, square_aspect), output, steps, device, seed, further=further)


def train_hoop(
    boxes: Annotated[list[Path], typer.Argument(help="Labelled pictures, as backgrounds.")],
    output: Output,
    clips: Annotated[list[Path] | None, typer.Option(help=f"{CLIPS_HELP} Give any number.")] = None,
    games: Annotated[
        tuple[Path, Path, Path] | None,
        typer.Option(metavar="VIDEOS RESULTS ANNOTATIONS", help="Videos with every shot labelled."),
    ] = None,
    square_aspect: SquareAspect = 1.0,
    further: Further = False,
    steps: Steps = 4000,
    device: str = "auto",
    seed: Seed = 0,
) -> None:
    """Train the hoop judge on simulated shots, and any real ones. Run it again to resume."""
    from courtside.corpus.boxes import read_boxes
    from courtside.perception.hoop.training.fit_judge import train_judge
    from courtside.perception.hoop.training.real_hoops import read_games, read_hoop_clips

    pictures = read_boxes(boxes, square_aspect)
    real = read_hoop_clips(clips or []) + (read_games(*games) if games else [])
    train_judge(pictures, real, output, steps, device, seed, further=further)


def check_hoop(
    clips: Annotated[list[Path], typer.Argument(help=CLIPS_HELP)],
    weights: Annotated[Path | None, typer.Option(help="Default: the shipped judge.")] = None,
) -> None:
    """Count the close views of a hoop whose outcome the judge gets right."""
    from courtside.perception.hoop.training.check import check_judge

    print(json.dumps(check_judge(clips, weights or SHIPPED_HOOP_JUDGE), indent=1))
