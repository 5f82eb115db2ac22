"""A trained model on disk: weights, vocabulary, settings and curves, with no code."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save

from courtside import __version__
from courtside.captioning.narrator import DataShape, Narrator
from courtside.corpus.vocabulary import Vocabulary
from courtside.errors import CourtsideError
from courtside.files import atomic, read_json, write_json
from courtside.settings.models import NarratorSettings
from courtside.training.examples import VideoFeatures

FORMAT_VERSION = 1
WEIGHTS, VOCABULARY, SETTINGS, CURVES = (
    "weights.safetensors",
    "vocabulary.json",
    "settings.json",
    "curves.csv",
)


@dataclass(frozen=True)
class Checkpoint:
    model: Narrator
    vocabulary: Vocabulary
    layout: dict[str, Any]
    """The settings of the caches that it was trained on, where others would mislead it."""
    threshold: float
    """The confidence from which a proposal is narrated."""
    training: dict[str, Any]
    """How it was made, for the record."""

    def check_fits(self, video: VideoFeatures) -> None:
        for name, value in video.layout.items():
            if value != self.layout[name]:
                raise CourtsideError(
                    f"The model was trained with {name} = {self.layout[name]:g}, but the caches in "
                    f"{video.clips.path.parent} have {value:g}. Set {name} to match."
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
            "model": "narrator",
            "network": self.model.settings.model_dump(),
            "shape": self.model.shape.model_dump(),
            "layout": self.layout,
            "threshold": self.threshold,
            "training": self.training,
        }
        write_json(folder / SETTINGS, description)

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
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
            model = Narrator(NarratorSettings(**saved["network"]), DataShape(**saved["shape"]))
            model.load_state_dict(load_file(folder / WEIGHTS))
            vocabulary = Vocabulary(read_json(folder / VOCABULARY))
            if len(vocabulary) != model.shape.vocabulary:
                raise ValueError(f"{VOCABULARY} belongs to other weights")
            return cls(
                model.eval(), vocabulary, saved["layout"], saved["threshold"], saved["training"]
            )
        except (KeyError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
            raise CourtsideError(f"{folder} is not a whole narrator ({error}). {remedy}") from error


def write_curves(folder: Path, curves: list[dict[str, float]]) -> None:
    with atomic(folder / CURVES) as partial, partial.open("w", newline="") as file:
        table = csv.DictWriter(file, curves[0], lineterminator="\n")
        table.writeheader()
        table.writerows({name: f"{value:.6g}" for name, value in row.items()} for row in curves)
