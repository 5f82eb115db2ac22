"""Fitting the parts of the court detector in turn."""

import hashlib
import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from torch import nn

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.devices import torch_device
from courtside.errors import CourtsideError
from courtside.perception.detector.training.fit_ball import fit_ball
from courtside.perception.detector.training.fit_boxes import fit_boxes
from courtside.perception.detector.training.fit_map import fit_map
from courtside.perception.detector.training.run import Run, labels_hash
from courtside.perception.detector.training.stills import Still
from courtside.perception.detector.weights import CourtWeights, Part


def fit_detector(
    pictures: Sequence[LabelledPicture],
    steps: Mapping[Part, int],
    base: Path,
    output: Path,
    device: str,
    seed: int,
    batch: int,
    threads: int,
    *,
    further: bool,
    paper: bool = False,
    frames: Sequence[Still] = (),
    keep: float = 0.0,
) -> None:
    """Train the parts in `steps`, afresh or `further` from `base`, and copy the rest from it.

    With `paper`, the map has the first paper's schedule. `frames` of videos teach only the ball.
    The result is a mean of the trained weights and, by the share `keep`, those of `base`.
    """
    if paper and (further or Part.MAP not in steps):
        raise CourtsideError(
            "The paper's recipe trains the map afresh. Give `--part map`, and no `--further`."
        )
    if keep and not further:
        raise CourtsideError("Only weights that go on from the base can keep it. Add `--further`.")
    source = {"seed": seed, "labels": labels_hash(pictures)}
    _check(pictures, steps)
    weights, place = CourtWeights.read(base), torch_device(device)
    groups = {picture.group for picture in pictures}
    folder = output.with_suffix(".resume")
    fits: dict[Part, Callable[[Sequence[LabelledPicture], Run], dict[str, nn.Module]]] = {
        Part.BOXES: fit_boxes,
        Part.MAP: fit_map,
        Part.BALL: partial(fit_ball, frames=frames),
    }
    for part in (part for part in Part if part in steps):
        record = source | {"steps": steps[part], "groups": sorted(groups)}
        if part == Part.BOXES:
            record["batch"] = batch
        if part == Part.BALL and frames:
            balls = b"".join(frame.boxes_xyxy.tobytes() for frame in frames)
            record["video_labels"] = hashlib.sha256(balls).hexdigest()
        if part == Part.MAP and paper:
            record["recipe"] = "paper"
        if further:
            before = weights.training[part]
            record |= {"groups": sorted(groups.union(before["groups"])), "after": before}
        weights.training[part] = record
        rests_on = [part, Part.BOXES] if part == Part.MAP else [part]
        recipe = json.dumps([weights.training[name] for name in rests_on], sort_keys=True)
        run = Run(
            folder, recipe, place, seed, steps[part], weights, further, batch, threads - 1, paper
        )
        weights.put(fits[part](pictures, run))
    if keep:
        weights.blend(CourtWeights.read(base), keep)
        weights.training.update({part: weights.training[part] | {"keep": keep} for part in steps})
    weights.write(output)
    shutil.rmtree(folder)


def _check(pictures: Sequence[LabelledPicture], steps: Mapping[Part, int]) -> None:
    if Part.BOXES in steps and Part.MAP not in steps:
        raise CourtsideError("The map is made from the features of the boxes. Add `--part map`.")
    for part in steps:
        kind = Kind.BALL if part == Part.BALL else Kind.PLAYER
        if not any(kind in picture.kinds for picture in pictures):
            raise CourtsideError(
                f"No picture to train on has a {kind.name.lower()}, which the part `{part}` "
                "needs. Label some, or name the other parts with `--part`."
            )
