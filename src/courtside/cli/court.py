"""Commands that fit and measure the line finder and the number reader."""

import json
from pathlib import Path
from typing import Annotated

import typer

from courtside.cli.detector import BoxFiles, Output, SquareAspect
from courtside.cli.hoop import Further, Seed, Steps
from courtside.weights.catalog import SHIPPED_LINE_FINDER

FrameFiles = Annotated[
    list[Path], typer.Argument(help="JSON lists of pictures, each with its court and homography.")
]


def train_lines(
    frames: FrameFiles,
    output: Output,
    further: Further = False,
    steps: Steps = 3200,
    device: str = "auto",
    seed: Seed = 0,
) -> None:
    """Train the line finder on rendered courts and real frames. Run it again to resume."""
    from courtside.corpus.court_frames import read_court_frames
    from courtside.perception.calibration.training.fit import train_line_finder

    train_line_finder(read_court_frames(frames), output, steps, device, seed, further=further)


def check_lines(
    frames: FrameFiles,
    weights: Annotated[Path | None, typer.Option(help="Default: the shipped line finder.")] = None,
) -> None:
    """Measure the calibration of the frames whose `use` is measure."""
    from courtside.corpus.court_frames import read_court_frames
    from courtside.perception.calibration.training.check import check_calibration

    scores = check_calibration(read_court_frames(frames), weights or SHIPPED_LINE_FINDER)
    print(json.dumps(scores, indent=1))


def train_numbers(
    boxes: BoxFiles,
    output: Output,
    square_aspect: SquareAspect = 1.0,
    crops: Annotated[
        Path | None, typer.Option(help="Tight, upright crops of real numbers, as in 23/a.jpg.")
    ] = None,
    further: Further = False,
    steps: Steps = 6000,
    device: str = "auto",
    seed: Seed = 0,
) -> None:
    """Train the number reader on rendered shirts before these pictures. Run it again to resume."""
    from courtside.corpus.boxes import read_boxes
    from courtside.corpus.number_crops import read_number_crops
    from courtside.perception.numbers.training import train_number_reader

    pictures = read_boxes(boxes, square_aspect)
    real = read_number_crops(crops) if crops else []
    train_number_reader(pictures, output, steps, device, seed, further=further, crops=real)
