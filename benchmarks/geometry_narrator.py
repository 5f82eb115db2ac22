"""Score the shipped narrator's recipe and its baselines on real plays, over three folds by game.

python benchmarks/geometry_narrator.py TEST_DATA RESULTS OUTPUT [--joined FOLDER]

RESULTS holds the clips' caches, and `models/pretrained` from `courtside train-narrator`. FOLDER is
from `joined_plays.py`, with its caches in `results`. Models and captions are kept in OUTPUT.
"""

import argparse
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import torch
from folds import FOLDS, split
from rules import narrate_by_rules

from courtside.corpus.actions import Action, read_facts
from courtside.corpus.annotations import Annotation, read_annotations
from courtside.corpus.captions import Captions, write_captions
from courtside.corpus.events import Event
from courtside.corpus.predictions import write_predictions
from courtside.experiments.blind import blind_captions
from courtside.files import read_json, write_json
from courtside.metrics.meteor import Meteor
from courtside.metrics.scoring import score_files
from courtside.settings.loading import load_settings
from courtside.settings.models import CaptionSettings
from courtside.training.checkpoint import Checkpoint
from courtside.training.geometry.fit import fit_geometry
from courtside.training.geometry.narration import narrate
from courtside.training.geometry.pretraining import adapt
from courtside.training.geometry.scenes import VideoScenes

Told = Mapping[str, Sequence[Event]]
Annotations = Mapping[str, Annotation]
SHIPPED, TOLERANCE = "simulation plus real", 0.6


def action_scores(tool: Path, labels: dict, told: Told, folder: Path) -> str:
    for video, events in told.items():
        write_captions(folder / f"{video}.json", Captions(video, 0, "", events))
    write_json(own := folder.with_suffix(".labels.json"), {video: labels[video] for video in told})
    return subprocess.check_output([sys.executable, tool, own, folder], text=True)


def outcomes(labels: dict, told: Told) -> str:
    """Of the labelled outcomes whose shot was told: how many were said, and said rightly."""
    counts: Counter[str] = Counter()
    for video, events in told.items():
        facts = [((e.start + e.end) / 2, read_facts(e.sentence)) for e in events]
        shots = {
            at: own.outcome for at, own in facts if own.action and own.action.family is Action.SHOT
        }
        for times, outcome in zip(
            labels[video]["timestamps"], labels[video]["outcomes"], strict=True
        ):
            near = [at for at in shots if abs(at - sum(times) / 2) <= TOLERANCE]
            if outcome and near:
                said = shots.pop(near[0])
                counts.update(matched=1, said=said is not None, right=said == outcome)
    return f"outcomes {dict(counts)}"


def false_events(labels: dict, told: Told) -> str:
    gaps = [(video, gap) for video in told for gap in labels[video]["gaps"]]
    false = [
        f"{gap['kind']} in {video} at {event.start} s"
        for video, gap in gaps
        for event in told[video]
        if gap["timestamp"][0] < (event.start + event.end) / 2 < gap["timestamp"][1]
    ]
    seconds = sum(gap["timestamp"][1] - gap["timestamp"][0] for _, gap in gaps)
    return f"{len(false)} events in {seconds:.0f} s of gaps {false}"


def trainers(results: Path, output: Path) -> dict[str, Callable[[Annotations, Path], Checkpoint]]:
    pretrained, features = Checkpoint.load(results / "models/pretrained"), results / "features"
    settings = load_settings({"model": "geometry", "device": "cpu"})
    options = {"network": settings.geometry, "compute": settings.compute, "seed": 0}
    longer = settings.training.model_copy(update={"epochs": 150})
    return {
        "simulation only": lambda *_: pretrained,
        "real only": lambda train, folder: fit_geometry(
            features, train, {}, folder, start=None, training=longer, **options
        ),
        SHIPPED: lambda train, folder: adapt(
            pretrained, features, train, folder, output / "simulated-clips", settings.compute
        ),
        "fine-tuned on real sentences": lambda train, folder: fit_geometry(
            features, train, {}, folder, start=pretrained, training=settings.training, **options
        ),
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

    def report(name: str, told: Told) -> None:
        folder = output / name.replace(" ", "-")
        write_predictions(folder / "predictions.json", told)
        scores = score_files(folder / "predictions.json", source, meteor=meteor)
        print(f"\n## {name}\n{action_scores(tool, labels, told, folder / 'all')}", end="")
        print(outcomes(labels, told))
        print(", ".join(f"{key} {scores[key]:.1f}" for key in ("METEOR", "FCE", "SODA_c")))
        parts = {fold: scored for fold, (_, scored) in folds.items()}
        for part, videos in (parts | {"even+g16": folds["odd"][0]}).items():
            own = action_scores(tool, labels, {v: told[v] for v in videos}, folder / part)
            print(f"  {part}: {own.splitlines()[-1]}", flush=True)

    with Meteor() as meteor:
        blind = (blind_captions(train, scored, meteor) for train, scored in folds.values())
        report("blind", {video: events for own in blind for video, events in own.items()})
        report("rules", {video: narrate_by_rules(own) for video, own in scenes.items()})
        for name, fit in trainers(arguments.results, output).items():
            models, told = {}, {}
            for fold, (train, scored) in folds.items():
                folder = output / name.replace(" ", "-") / f"model-{fold}"
                done = (folder / "curves.csv").exists()
                models[fold] = Checkpoint.load(folder) if done else fit(train, folder)
                told |= {v: narrate(models[fold], scenes[v], CaptionSettings())[0] for v in scored}
            report(name, told)
            shots = [
                e
                for own in told.values()
                for e in own
                if e.action and e.action.family is Action.SHOT
            ]
            print(f"  {sum(bool(shot.team) for shot in shots)} of {len(shots)} shots have a team")
            if name == SHIPPED and arguments.joined:
                long = read_json(arguments.joined / "annotations.json")
                videos = {f: VideoScenes(arguments.joined / "results/features" / f) for f in FOLDS}
                told = {f: narrate(models[f], videos[f], CaptionSettings())[0] for f in FOLDS}
                print(f"\n## joined\n{action_scores(tool, long, told, output / 'joined')}", end="")
                print(outcomes(long, told), false_events(long, told), sep="\n", flush=True)


if __name__ == "__main__":
    main()
