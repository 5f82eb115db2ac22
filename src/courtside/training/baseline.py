"""Training a baseline or a user's own model, on the dense captioner's data and schedule."""

from collections.abc import Mapping
from pathlib import Path

import torch

from courtside.captioning.baselines.model import Baseline, BaselineShape
from courtside.corpus.annotations import Annotation
from courtside.files import sha256
from courtside.settings.baselines import BaselineSettings, source_of
from courtside.settings.models import TrainingSettings
from courtside.settings.section import Compute
from courtside.training.checkpoint import Checkpoint
from courtside.training.dense.corpus import ClipCorpus
from courtside.training.dense.sources import Source
from courtside.training.loop import Resume, Trainer


def fit_baseline(
    source: Source,
    train: Mapping[str, Annotation],
    validation: Mapping[str, Annotation],
    folder: Path,
    *,
    method: str,
    network: BaselineSettings,
    training: TrainingSettings,
    compute: Compute,
    seed: int,
) -> Checkpoint[Baseline]:
    corpus = ClipCorpus(source, train, validation, training)
    torch.manual_seed(seed)
    shape = BaselineShape(
        method=method, vocabulary=len(corpus.vocabulary), widths=corpus.widths, timed=corpus.timed
    )
    model = Baseline(network, shape)
    data, code = corpus.prepare(model), source_of(method)
    run = source.stamp(), train, validation, method, code and sha256(code), network, training, seed
    trainer = Trainer(model, training, compute)
    best_epoch = trainer.fit(data, Resume.of(folder / "resume.pt", *run), seed)
    checkpoint = corpus.checkpoint(model, seed, best_epoch)
    checkpoint.finish(folder, trainer.curves)
    return checkpoint
