"""A trained model on disk: weights, vocabulary, settings and curves, with no code."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from safetensors import SafetensorError
from safetensors.torch import load_file, save

from courtside import __version__
from courtside.captioning.baselines.model import Baseline, BaselineShape
from courtside.captioning.dense.captioner import DenseCaptioner, DenseShape
from courtside.captioning.geometry.narrator import GeometryNarrator, GeometryShape
from courtside.captioning.narrator import DataShape, Narrator
from courtside.corpus.vocabulary import Vocabulary
from courtside.errors import CourtsideError
from courtside.files import atomic, read_json, write_json
from courtside.settings.baselines import BaselineSettings, is_own
from courtside.settings.dense import DenseSettings
from courtside.settings.models import GeometrySettings, NarratorSettings
from courtside.settings.section import shown

FORMAT_VERSION = 1
WEIGHTS, VOCABULARY, SETTINGS, CURVES = (
    "weights.safetensors",
    "vocabulary.json",
    "settings.json",
    "curves.csv",
)

Model = TypeVar("Model", Narrator, GeometryNarrator, DenseCaptioner, Baseline)
MODELS: dict[str, tuple[Any, Any, Any]] = {
    "narrator": (Narrator, NarratorSettings, DataShape),
    "geometry": (GeometryNarrator, GeometrySettings, GeometryShape),
    "dense": (DenseCaptioner, DenseSettings, DenseShape),
}
BASELINE = Baseline, BaselineSettings, BaselineShape


@dataclass(frozen=True)
class Checkpoint(Generic[Model]):
    model: Model
    vocabulary: Vocabulary
    layout: dict[str, Any]
    """The settings of the caches that it was trained on, where others would mislead it."""
    threshold: float
    """The confidence from which a proposal is narrated."""
    overlap: float
    """The temporal IoU above which the less confident of two proposals is dropped."""
    training: dict[str, Any]
    """How it was made, for the record."""

    @property
    def name(self) -> str:
        if isinstance(self.model, Baseline):
            return self.model.shape.method
        return next(name for name, (kind, *_) in MODELS.items() if isinstance(self.model, kind))

    def check_fits(self, layout: dict[str, Any], video: str) -> None:
        for name, trained in self.layout.items():
            if layout.get(name) != trained:
                raise CourtsideError(
                    f"The model was trained with {name} = {shown(trained)}, but the features of "
                    f"{video} have {shown(layout.get(name))}. Set {name} to match."
                )

    def save(self, folder: Path) -> None:
        state = {
            name: value.to("cpu", copy=True) for name, value in self.model.state_dict().items()
        }
        with atomic(folder / WEIGHTS) as partial:
            partial.write_bytes(save(state))
        write_json(folder / VOCABULARY, self.vocabulary.known)
        description = {
            "format_version": FORMAT_VERSION,
            "courtside": __version__,
            "model": self.name,
            "network": self.model.settings.model_dump(),
            "shape": self.model.shape.model_dump(),
            "layout": self.layout,
            "threshold": self.threshold,
            "overlap": self.overlap,
            "training": self.training,
        }
        write_json(folder / SETTINGS, description)

    def finish(self, folder: Path, curves: list[dict[str, Any]]) -> None:
        """Save it with its curves, in place of the unfinished run."""
        self.save(folder)
        _write_curves(folder, curves)
        for path in folder.glob("resume*.pt"):
            path.unlink()

    @classmethod
    def load(cls, folder: Path, trusted: str | None = None) -> "Checkpoint[Any]":
        """A model of a user's own is imported only if `trusted` names it too, as module:Class."""
        remedy = "Set checkpoint to a folder that training wrote, such as results/models/narrator."
        if missing := [
            name for name in (WEIGHTS, VOCABULARY, SETTINGS) if not (folder / name).exists()
        ]:
            raise CourtsideError(f"{folder} has no {', '.join(missing)}. {remedy}")
        saved = read_json(folder / SETTINGS)
        try:
            if saved["format_version"] > FORMAT_VERSION:
                raise CourtsideError(
                    f"{folder} has format {saved['format_version']}, and this courtside reads up "
                    f"to {FORMAT_VERSION}. Upgrade courtside."
                )
            if is_own(method := saved["shape"].get("method", "")) and method != trusted:
                raise CourtsideError(
                    f"{folder} needs the code of {method}. If you trust it, set model={method}."
                )
            network, settings, shape = MODELS.get(saved["model"], BASELINE)
            model = network(settings(**saved["network"]), shape(**saved["shape"]))
            model.load_state_dict(load_file(folder / WEIGHTS))
            vocabulary = Vocabulary(read_json(folder / VOCABULARY))
            if len(vocabulary) != model.shape.vocabulary:
                raise ValueError(f"{VOCABULARY} belongs to other weights")
            rest = (saved[name] for name in ("layout", "threshold", "overlap", "training"))
            return cls(model.eval(), vocabulary, *rest)
        except (KeyError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
            raise CourtsideError(f"{folder} is not a whole model ({error}). {remedy}") from error


def _write_curves(folder: Path, curves: list[dict[str, Any]]) -> None:
    """A loss that a phase does not have is left empty."""
    columns = dict.fromkeys(name for row in curves for name in row)
    with atomic(folder / CURVES) as partial, partial.open("w", newline="") as file:
        table = csv.DictWriter(file, columns, lineterminator="\n")
        table.writeheader()
        table.writerows({name: shown(value) for name, value in row.items()} for row in curves)
