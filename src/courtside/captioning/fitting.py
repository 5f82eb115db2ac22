"""What training does for every model: the vocabulary, the loop, resuming, and the record."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from pydantic import validate_call
from torch import nn

from courtside.cache.store import Cache
from courtside.captioning.checkpoint import Checkpoint
from courtside.captioning.protocol import Annotations, Features, load_model
from courtside.captioning.provenance import read_provenance
from courtside.corpus.annotations import any_timed
from courtside.corpus.imported import FeatureImport
from courtside.corpus.manifest import imported_fingerprint
from courtside.corpus.vocabulary import Vocabulary
from courtside.errors import CourtsideError
from courtside.settings.models import TrainingSettings
from courtside.settings.registry import spec_of
from courtside.settings.section import Compute
from courtside.training.loop import Data, Resume, Trainer

log = logging.getLogger(__name__)


class TrainingRun:
    """What a model's `fit` is given. Every annotation has its video's duration."""

    def __init__(
        self,
        name: str,
        features: Features,
        train: Annotations,
        validation: Annotations,
        folder: Path,
        compute: Compute,
        settings: TrainingSettings,
        seed: int,
    ) -> None:
        self.name, self.features, self.folder, self.compute = name, features, folder, compute
        self.settings, self.seed, self.timed = settings, seed, any_timed(train.values())
        spec_of(name).check_times(name, self.timed)
        self.sentences = [e.sentence for annotation in train.values() for e in annotation.events]
        self.vocabulary = Vocabulary.build(self.sentences, settings.min_word_count)
        if not self.vocabulary.known:
            raise CourtsideError(
                f"The {len(train)} training videos have {len(self.sentences)} sentences and no "
                "words. Annotate some, or lower training.min_word_count."
            )
        if not any(annotation.events for annotation in validation.values()):
            log.warning("There are no validation events, so the last epoch's weights are kept.")
            validation = {}
        self.train, self.validation = train, validation
        self.curves: list[dict[str, Any]] = []
        self._best_epochs: dict[str | None, int] = {}
        self._key: list[object] = [name, self._stamp(), train, validation, seed]

    @property
    def caches(self) -> Path:
        """For a model that reads more than clips."""
        assert isinstance(self.features, Path)
        return self.features

    def optimize(
        self,
        model: nn.Module,
        data: Data,
        *key: object,
        phase: str | None = None,
        settings: TrainingSettings | None = None,
        seed: int | None = None,
        lr_multipliers: Mapping[str, float] | None = None,
    ) -> None:
        """Run the loop, or resume it if `key` and the keys of earlier phases are as they were."""
        self._key += [*key, settings := settings or self.settings]
        path = self.folder / (f"resume-{phase}.pt" if phase else "resume.pt")
        trainer = Trainer(model, settings, self.compute, lr_multipliers)
        self._best_epochs[phase] = trainer.fit(
            data, Resume.of(path, *self._key), self.seed if seed is None else seed, phase
        )
        self.curves += [{"phase": phase} | row if phase else row for row in trainer.curves]

    def checkpoint(
        self, model: nn.Module, threshold: float, overlap: float, **record: Any
    ) -> Checkpoint[Any]:
        """The fingerprints keep a model from being scored on what it has seen."""
        shared = self.settings.model_dump() | {
            "seed": self.seed,
            "best_epoch": self._best_epochs.get(None, self._best_epochs),
            "videos": len(self.train),
            "sentences": len(self.sentences),
            "fingerprints": self.fingerprints(self.train),
            "validation_fingerprints": self.fingerprints(self.validation),
        }
        cached = isinstance(self.features, Path)
        made = read_provenance(self.name, self.caches / next(iter(self.train))) if cached else ()
        return Checkpoint(
            self.name, model, self.vocabulary, threshold, overlap, shared | record, *made
        )

    def fingerprints(self, videos: Annotations) -> list[str]:
        if isinstance(self.features, Path):
            return sorted({Cache(self._files(video)[0]).header.fingerprint for video in videos})
        return sorted({imported_fingerprint(v, a.duration or 0.0) for v, a in videos.items()})

    def _files(self, video: str) -> list[Path]:
        first, *others = (self.caches / video / f"{name}.h5" for name in spec_of(self.name).caches)
        return [first, *filter(Path.exists, others)]

    def _stamp(self) -> object:
        """What changes when any of the features do."""
        if not isinstance(self.features, Path):
            return FeatureImport(self.features).stamp()
        paths = [path for video in (*self.train, *self.validation) for path in self._files(video)]
        return [(Cache(path).header, path.stat().st_mtime_ns) for path in paths]


def fit_model(
    name: str,
    features: Features,
    train: Annotations,
    validation: Annotations,
    folder: Path,
    compute: Compute,
    training: TrainingSettings | Mapping[str, Any],
    seed: int,
    **options: Any,
) -> Checkpoint[Any]:
    """Train any model into `folder`. The last arguments are `Settings.training_arguments`."""
    model, settings = load_model(name), TrainingSettings.model_validate(training)
    splits = model.prepare(train), model.prepare(validation)
    run = TrainingRun(name, features, *splits, folder, compute, settings, seed)
    torch.manual_seed(seed)
    # The options may have come through JSON, and only the model's `fit` knows their types.
    checkpoint = validate_call(config={"arbitrary_types_allowed": True})(model.fit)(run, **options)
    checkpoint.save(folder, run.curves)
    return checkpoint
