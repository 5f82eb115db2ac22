"""Pruning a file's network: choose the channels, refit each layer, and distil the whole."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.devices import torch_device
from courtside.errors import CourtsideError
from courtside.files import sha256
from courtside.perception.detector.training.run import Run, labels_hash, resume_folder
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.pruning.choice import choose_channels
from courtside.perception.pruning.groups import channel_groups
from courtside.perception.pruning.refit import refit
from courtside.perception.pruning.subjects import SUBJECTS, Outputs, Subject
from courtside.perception.pruning.views import Draw, crops, varied_batches
from courtside.perception.pruning.whitening import whitened
from courtside.settings.models import TrainingSettings

log = logging.getLogger(__name__)

MEASURED_CROPS, MAX_MEASURED_BATCHES = 4, 32
FEATURE_WEIGHT = 0.02
"""Most cells show nothing, and there the head's last features teach more than its outputs."""
TRAINING = TrainingSettings(
    learning_rate=0.003, schedule="linear", weight_decay=0, gradient_clip=0.001
)


class Seen(NamedTuple):
    outputs: Outputs
    features: Tensor
    """Those that the heat maps are made from."""


def prune(
    base: Path,
    pictures: Sequence[LabelledPicture],
    output: Path,
    work: float,
    steps: int,
    batch: int,
    threads: int,
    device: str,
    seed: int,
) -> None:
    """To this share of its `work`. The labels only place the crops: `base` is the teacher."""
    labels, weights = labels_hash(pictures), CourtWeights.read(base)
    if not (part := next((part for part in SUBJECTS if part in weights.training), None)):
        raise CourtsideError(f"{base} is neither a court detector nor a rim finder.")
    subject, place, training = SUBJECTS[part], torch_device(device), weights.training[part]
    record: dict[str, object] = {"work": work, "steps": steps, "batch": batch, "seed": seed}
    record |= {"pictures": len(pictures), "labels": labels, "teacher": sha256(base)}
    with resume_folder(output) as folder:
        run = Run(folder, str(record), place, seed, steps, weights, True, batch, threads - 1)
        torch.manual_seed(seed)
        student = _pruned(subject, subject.crops(pictures), work, run)
        weights.put({"resnet": student.backbone.resnet} | subject.heads(student))
        groups = sorted({picture.group for picture in pictures}.union(training.get("groups", ())))
        training |= {"groups": groups, "pruned": record}
        weights.write(output)


def _pruned(subject: Subject, draw: Draw, work: float, run: Run) -> Any:
    teacher = subject.network(run.weights).requires_grad_(False).eval()
    run.place(teacher)
    student, measured = deepcopy(teacher), min(run.steps, MAX_MEASURED_BATCHES)
    groups = channel_groups(student.backbone, subject.readers(student))
    batches = [crops(draw, MEASURED_CROPS, run.seed, 0, n).to(run.device) for n in range(measured)]

    def scaled_outputs(pixels: Tensor) -> Tensor:
        outputs = student(pixels)
        return subject.scaled(outputs, outputs[0].detach())

    chosen = choose_channels(student, groups, scaled_outputs, batches, work)
    log.info("Keeping %s channels, and refitting the layers.", [len(kept) for kept in chosen])
    names, kept = {layer: name for name, layer in student.named_modules()}, dict[str, Tensor]()
    for group, channels in zip(groups, chosen, strict=True):
        group.keep(channels)
        kept |= {names[layer]: channels for layer in group.writers}
    run.place(student)

    def losses(start: int) -> Iterator[Tensor]:
        student.eval()
        for pixels in varied_batches(draw, run, start):
            # In bf16 on a CPU, the gradient of a dilated convolution can be NaN.
            with run.autocast() if run.device.type == "cuda" else nullcontext():
                seen = [_run(network, pixels) for network in (student, teacher)]
            yield _loss(subject, *seen)

    # Another CPU may choose other channels, and must then start afresh.
    resume = replace(run, recipe=run.recipe + str([c.tolist() for c in chosen])).resume("pruned")
    with whitened(refit(student, teacher, kept, batches)):
        run.trainer(student, TRAINING).fit_steps(losses, run.steps, resume, "distilling")
    return student


def _loss(subject: Subject, student: Seen, teacher: Seen) -> Tensor:
    truth, wanted = teacher.outputs, teacher.features
    error = subject.scaled(student.outputs, truth[0]) - subject.scaled(truth, truth[0])
    unexplained = (student.features - wanted).square().mean() / wanted.var()
    return error.square().sum(1).mean() + FEATURE_WEIGHT * unexplained


def _run(network: nn.Module, pixels: Tensor) -> Seen:
    features: list[Tensor] = []
    heat = network.get_submodule("head.heat")
    with heat.register_forward_pre_hook(lambda _, inputs: features.extend(inputs)):
        return Seen([output.float() for output in network(pixels)], features[0].float())
