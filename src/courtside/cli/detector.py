"""Commands that fit, prune and measure the court detector."""

import json
import logging
import re
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from courtside.errors import CourtsideError
from courtside.weights.catalog import SHIPPED_COURT_HEAD

if TYPE_CHECKING:
    from courtside.perception.detector.training.stills import Still

log = logging.getLogger(__name__)

STEPS = {"boxes": 2000, "map": 600, "ball": 5000}


def _weights_file(output: Path) -> Path:
    if output.suffix != ".safetensors":
        raise CourtsideError(f"{output}: the output's name must end in .safetensors.")
    return output


BoxFiles = Annotated[
    list[Path],
    typer.Argument(help="COCO .json or YOLO data.yaml files: player, referee, ball, rim."),
]
Output = Annotated[
    Path, typer.Option("--output", "-o", help="The .safetensors to write.", callback=_weights_file)
]
LeaveOut = Annotated[list[str] | None, typer.Option(help="A group not to train on.")]
Threads = Annotated[int, typer.Option(min=1, help="More than one keep a GPU fed.")]
SquareAspect = Annotated[
    float,
    typer.Option(min=0.1, help="Width over height to restore, for pictures squeezed to squares."),
]


class Recipe(StrEnum):
    COMPACT = "compact"
    PAPER = "paper"


def train(
    boxes: BoxFiles,
    output: Output,
    leave_out: LeaveOut = None,
    part: Annotated[
        list[str] | None, typer.Option(help="boxes, map or ball. Default: all three.")
    ] = None,
    base: Annotated[
        Path | None, typer.Option(help="The head to copy the other parts from. Default: shipped.")
    ] = None,
    further: Annotated[
        bool, typer.Option("--further", help="Go on from the base's weights, and not afresh.")
    ] = False,
    keep: Annotated[
        float, typer.Option(min=0, max=1, help="With --further: the base's share in the result.")
    ] = 0.0,
    recipe: Annotated[
        Recipe, typer.Option(help="paper: the map by SGD for 100 epochs, as in Yu et al.")
    ] = Recipe.COMPACT,
    square_aspect: SquareAspect = 1.0,
    balls: Annotated[
        Path | None, typer.Option(help="A .json of the ball's places in videos, to learn motion.")
    ] = None,
    videos: Annotated[
        Path | None, typer.Option(help="The folder of those videos. Default: that of --balls.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help=f"For each part. Default: {STEPS}.")
    ] = None,
    batch: Annotated[int, typer.Option(min=1, help="Crops in a step of the boxes.")] = 4,
    threads: Threads = 1,
    device: str = "auto",
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train the court detector, or some parts of it. Run it again to resume."""
    if unknown := set(part or []) - set(STEPS):
        raise CourtsideError(f"There is no part `{min(unknown)}`. Parts: {', '.join(STEPS)}.")
    from courtside.corpus.boxes import read_boxes, select_groups
    from courtside.perception.detector.training.fit import fit_detector
    from courtside.perception.detector.training.fit_map import paper_steps
    from courtside.perception.detector.weights import Part

    _, kept = select_groups(read_boxes(boxes, square_aspect), leave_out or [])
    paper = recipe == Recipe.PAPER
    defaults = STEPS | {"map": paper_steps(len(kept))} if paper else STEPS
    lengths = {Part(name): steps or defaults[name] for name in part or STEPS}
    base = base or SHIPPED_COURT_HEAD
    frames = _labelled_frames(balls, videos or balls.parent) if balls else []
    fit_detector(
        kept,
        lengths,
        base,
        output,
        device,
        seed,
        batch,
        threads,
        further=further,
        paper=paper,
        frames=frames,
        keep=keep,
    )


def _labelled_frames(labels: Path, folder: Path) -> list["Still"]:
    from courtside.corpus.ball_labels import read_ball_labels
    from courtside.perception.detector.training.video_stills import video_stills
    from courtside.settings.perception import DecodeSettings
    from courtside.stages.decode import decode
    from courtside.video.reader import SampledVideo

    frames: list[Still] = []
    with TemporaryDirectory() as scratch:
        for number, (video, balls) in enumerate(read_ball_labels(labels, folder).items()):
            index = Path(scratch, f"{number}.h5")
            decode(video, index, settings=DecodeSettings(crop_bars=False))
            frames += video_stills(SampledVideo(video, index), balls)
    return frames


def prune(
    weights: Annotated[Path, typer.Argument(help="A court detector or a rim finder.")],
    boxes: BoxFiles,
    output: Output,
    work: Annotated[
        float, typer.Option(min=0.1, max=1, help="The most of its multiplications to keep.")
    ] = 0.5,
    leave_out: LeaveOut = None,
    square_aspect: SquareAspect = 1.0,
    steps: Annotated[int, typer.Option(min=1)] = 3000,
    batch: Annotated[int, typer.Option(min=1, help="Crops in a step.")] = 4,
    threads: Threads = 1,
    device: str = "auto",
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Make a quicker network that imitates this one. Run it again to resume."""
    from courtside.corpus.boxes import read_boxes, select_groups
    from courtside.perception.pruning.prune import prune

    _, kept = select_groups(read_boxes(boxes, square_aspect), leave_out or [])
    prune(weights, kept, output, work, steps, batch, threads, device, seed)


def check(
    boxes: BoxFiles,
    weights: Annotated[Path | None, typer.Option(help="Default: the backend's own.")] = None,
    backend: Annotated[str, typer.Option(help="As `segment.backend`.")] = "court",
    group: Annotated[list[str] | None, typer.Option(help="A group to score. Default: all.")] = None,
    shrink_to: Annotated[
        str | None, typer.Option(help="Shrink the pictures first, such as to 704x400.")
    ] = None,
    fps: Annotated[float, typer.Option(min=0.1, help="The rate that `frame` counts at.")] = 30,
    preset: Annotated[str, typer.Option(help="As in the settings: fast or thorough.")] = "fast",
    precision: Annotated[str, typer.Option(help="As in the settings.")] = "auto",
    square_aspect: SquareAspect = 1.0,
) -> None:
    """Score a detector on labelled pictures, and the ball's path where they form sequences."""
    from courtside.corpus.boxes import read_boxes, select_groups
    from courtside.perception.backends import load_detector
    from courtside.perception.detector.training.check import check_detector
    from courtside.perception.detector.weights import CourtWeights
    from courtside.settings.loading import load_settings

    size = _size(shrink_to) if shrink_to else None
    segment = {"backend": backend, "weights": weights}
    settings = load_settings({"preset": preset, "precision": precision, "segment": segment})
    pictures = read_boxes(boxes, square_aspect)
    if group:
        pictures, _ = select_groups(pictures, group)

    detector = load_detector(settings.segment, settings.compute)
    scores = check_detector(detector, pictures, settings.segment, size, fps)
    if backend == "court":
        groups = {picture.group for picture in pictures}
        training = CourtWeights.read(settings.segment.court_weights).training
        seen = [part for part in training if groups & set(training[part]["groups"])]
        scores["parts_trained_on_these_groups"] = seen
        if seen:
            log.warning("Trained on groups of these names, and so flattered: %s.", ", ".join(seen))
    print(json.dumps(scores, indent=1))


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d+) *[xX] *([1-9]\d+)", text)):
        raise CourtsideError(f"--shrink-to {text}: give a width and a height, such as 704x400.")
    return int(match[1]), int(match[2])
