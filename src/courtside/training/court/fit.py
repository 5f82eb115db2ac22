"""Fitting the parts of the court detector in turn."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.devices import torch_device
from courtside.errors import CourtsideError
from courtside.perception.court.weights import CourtWeights, Part
from courtside.training.court.fit_ball import fit_ball
from courtside.training.court.fit_boxes import fit_boxes
from courtside.training.court.fit_map import fit_map
from courtside.training.court.optimise import Run

NEEDS = {Part.BOXES: Kind.PLAYER, Part.MAP: Kind.PLAYER, Part.BALL: Kind.BALL}


def fit_detector(
    pictures: Sequence[LabelledPicture],
    steps: Mapping[Part, int],
    base: Path,
    output: Path,
    *,
    further: bool,
    device: str,
    seed: int,
    batch: int = Run.batch,
    threads: int = 1,
) -> None:
    """Train the parts in `steps`, and copy the rest from the head `base`.

    They start afresh or, with `further`, as they are in `base`.
    """
    _check(pictures, steps)
    weights, place = CourtWeights.read(base), torch_device(device)
    labels = b"".join(p.boxes_xyxy.tobytes() + p.kinds.tobytes() for p in pictures)
    source = {"seed": seed, "labels": hashlib.sha256(labels).hexdigest()}
    groups = {picture.group for picture in pictures}
    checkpoints = output.with_suffix(".resume")
    for part in (part for part in Part if part in steps):
        record = source | {"steps": steps[part], "groups": sorted(groups)}
        if part == Part.BOXES:
            record["batch"] = batch
        if further:
            before = weights.training[part]
            record |= {"groups": sorted(groups.union(before["groups"])), "after": before}
        weights.training[part] = record
        rests_on = [part, Part.BOXES] if part == Part.MAP else [part]
        recipe = json.dumps([weights.training[name] for name in rests_on], sort_keys=True)
        folder = checkpoints / hashlib.sha256(recipe.encode()).hexdigest()[:16]
        run = Run(folder, place, seed, weights if further else None, batch, threads - 1)
        match part:
            case Part.BOXES:
                weights.put(fit_boxes(pictures, run, steps[part]))
            case Part.MAP:
                weights.put(fit_map(pictures, weights, run, steps[part]))
            case Part.BALL:
                weights.put(fit_ball(pictures, run, steps[part]))
    weights.write(output)
    shutil.rmtree(checkpoints)


def _check(pictures: Sequence[LabelledPicture], steps: Mapping[Part, int]) -> None:
    if not pictures:
        raise CourtsideError("No pictures are left to train on.")
    if Part.BOXES in steps and Part.MAP not in steps:
        raise CourtsideError("The map is made from the features of the boxes. Add `--part map`.")
    for part in steps:
        if not any(NEEDS[part] in picture.kinds for picture in pictures):
            raise CourtsideError(
                f"No picture to train on has a {NEEDS[part].name.lower()}, which the part `{part}` "
                "needs. Label some, or name the other parts with `--part`."
            )
