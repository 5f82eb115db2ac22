"""Score the shipped narrator's recipe and its baselines on real plays, over three folds by game.

python benchmarks/geometry_narrator.py TEST_DATA RESULTS OUTPUT [--joined FOLDER]

RESULTS holds the clips' caches, and `models/pretrained` from `courtside train-narrator`. FOLDER is
from `joined_plays.py`, with its caches in `results`. Models and captions are kept in OUTPUT.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import torch
from folds import FOLDS, split
from rules import narrate_by_rules

from courtside.basketball.events import Event
from courtside.captioning.checkpoint import Checkpoint
from courtside.captioning.fitting import fit_model
from courtside.corpus.annotations import Annotation, read_annotations
from courtside.corpus.captions import Captions, write_captions
from courtside.corpus.predictions import write_predictions
from courtside.experiments.blind import BlindCaptions, for_all
from courtside.files import read_json, write_json
from courtside.metrics.meteor import Meteor
from courtside.metrics.scoring import score_files
from courtside.narration.predict import narrate
from courtside.narration.pretraining import adapt
from courtside.narration.scenes import VideoScenes
from courtside.settings.loading import load_settings
from courtside.settings.models import CaptionSettings

Plays = Mapping[str, Sequence[Event]]
Annotations = Mapping[str, Annotation]
SHIPPED = "simulation plus real"


def action_scores(tool: Path, labels: dict, plays: Plays, folder: Path) -> str:
    for video, events in plays.items():
        write_captions(folder / f"{video}.json", Captions(video, 0, "", events))
    scored = folder.with_suffix(".labels.json")
    write_json(scored, {video: labels[video] for video in plays})
    return subprocess.check_output([sys.executable, tool, scored, folder], text=True)


def false_events(labels: dict, plays: Plays) -> str:
    gaps = [(video, gap) for video in plays for gap in labels[video]["gaps"]]
    false = [
        f"{gap['kind']} in {video} at {event.start} s"
        for video, gap in gaps
        for event in plays[video]
        if gap["timestamp"][0] < event.middle < gap["timestamp"][1]
    ]
    seconds = sum(gap["timestamp"][1] - gap["timestamp"][0] for _, gap in gaps)
    return f"{len(false)} events in {seconds:.0f} s of gaps {false}"


def trainers(results: Path, output: Path) -> dict[str, Callable[[Annotations, Path], Checkpoint]]:
    pretrained, features = Checkpoint.load(results / "models/pretrained"), results / "features"
    settings = load_settings({"model": "geometry", "device": "cpu"})
    longer = settings.training.model_copy(update={"epochs": 150})

    def fit(train: Annotations, folder: Path, **changes: object) -> Checkpoint:
        arguments = settings.training_arguments | changes
        return fit_model("geometry", features, train, {}, folder, settings.compute, **arguments)

    return {
        "simulation only": lambda *_: pretrained,
        "real only": partial(fit, start=None, training=longer),
        SHIPPED: lambda train, folder: adapt(
            pretrained, features, train, folder, output / "simulated-clips", settings.compute
        ),
        "fine-tuned on real sentences": partial(fit, start=results / "models/pretrained"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("test_data", "results", "output", "--joined"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    tool, output = arguments.test_data / "tools/score-plays", arguments.output
    source = arguments.test_data / "data/plays/annotations.json"
    labels, annotations = read_json(source), read_annotations(source)
    scenes = {video: VideoScenes(arguments.results / "features" / video) for video in labels}
    folds = {fold: split(annotations, fold) for fold in FOLDS}

    def report(name: str, plays: Plays) -> None:
        folder = output / name.replace(" ", "-")
        write_predictions(folder / "predictions.json", plays)
        scores = score_files(folder / "predictions.json", source, meteor=meteor)
        print(f"\n## {name}\n{action_scores(tool, labels, plays, folder / 'all')}", end="")
        print(", ".join(f"{key} {scores[key]:.1f}" for key in ("METEOR", "FCE", "SODA_c")))
        parts = {fold: scored for fold, (_, scored) in folds.items()}
        for part, videos in (parts | {"even+g16": folds["odd"][0]}).items():
            table = action_scores(tool, labels, {v: plays[v] for v in videos}, folder / part)
            print(f"  {part}: {table.splitlines()[-1]}", flush=True)

    with Meteor() as meteor:
        blind = (
            for_all(
                {video: annotation.duration or 0.0 for video, annotation in scored.items()},
                BlindCaptions.fit(train, meteor).schedule,
            )
            for train, scored in folds.values()
        )
        report("blind", {video: events for fold in blind for video, events in fold.items()})
        report("rules", {video: narrate_by_rules(scenes[video]) for video in scenes})
        for name, fit in trainers(arguments.results, output).items():
            models, plays = {}, {}
            for fold, (train, scored) in folds.items():
                folder = output / name.replace(" ", "-") / f"model-{fold}"
                done = (folder / "curves.csv").exists()
                models[fold] = Checkpoint.load(folder) if done else fit(train, folder)
                plays |= {v: narrate(models[fold], scenes[v], CaptionSettings())[0] for v in scored}
            report(name, plays)
            if name == SHIPPED and arguments.joined:
                long = read_json(arguments.joined / "annotations.json")
                videos = {f: VideoScenes(arguments.joined / "results/features" / f) for f in FOLDS}
                plays = {f: narrate(models[f], videos[f], CaptionSettings())[0] for f in FOLDS}
                print(f"\n## joined\n{action_scores(tool, long, plays, output / 'joined')}", end="")
                print(false_events(long, plays), flush=True)


if __name__ == "__main__":
    main()
