"""Commands that fit and measure the court detector."""

import json
from pathlib import Path
from typing import Annotated

import typer

BoxFiles = Annotated[list[Path], typer.Argument(help="COCO files: player, referee, ball, rim.")]
SquareAspect = Annotated[
    float, typer.Option(help="Width over height to restore, for pictures squeezed to squares.")
]


def train(
    boxes: BoxFiles,
    output: Annotated[Path, typer.Option("--output", "-o", help="The .safetensors to write.")],
    leave_out: Annotated[list[str] | None, typer.Option(help="A `group` not to train on.")] = None,
    square_aspect: SquareAspect = 1.0,
    steps: Annotated[int, typer.Option(min=1)] = 8000,
    device: str = "auto",
    seed: int = 0,
) -> None:
    """Train the court detector's head. Run it again to resume."""
    from courtside.corpus.boxes import read_boxes, select_groups
    from courtside.training.court.fit import fit_head

    pictures = read_boxes(boxes, square_aspect)
    _, kept = select_groups(pictures, leave_out or [])
    fit_head(kept, output, steps=steps, device=device, seed=seed)


def check(
    boxes: BoxFiles,
    weights: Annotated[Path | None, typer.Option(help="A head. Default: the shipped one.")] = None,
    group: Annotated[
        list[str] | None, typer.Option(help="A `group` to score. Default: all.")
    ] = None,
    square_aspect: SquareAspect = 1.0,
) -> None:
    """Score the court detector on labelled pictures, frame by frame."""
    from courtside.corpus.boxes import read_boxes, select_groups
    from courtside.metrics.boxes import score_boxes
    from courtside.perception.backends import load_detector
    from courtside.settings.perception import SegmentSettings
    from courtside.settings.section import Compute

    pictures = read_boxes(boxes, square_aspect)
    if group:
        pictures, _ = select_groups(pictures, group)
    settings = SegmentSettings(weights=weights)
    detector = load_detector(settings, Compute())
    found = [boxes for picture in pictures for boxes in detector.detect([picture.read()])]
    print(json.dumps(score_boxes(pictures, found, settings.threshold), indent=1))
