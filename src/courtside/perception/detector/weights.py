"""The court detector's file: the networks of its three parts, and what each was trained on."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from courtside.errors import CourtsideError
from courtside.files import atomic
from courtside.weights.catalog import RESNET18

if TYPE_CHECKING:
    from torch import Tensor, nn

FORMAT = {"format": "courtside court head", "format_version": "2"}
BACKBONES = "resnet", "middle"
"""A file holds a whole pruned ResNet-18, or else the layers that replace ImageNet's."""
Network = TypeVar("Network", bound="nn.Module")


class Part(StrEnum):
    """In the order of training: the map's head reads the features of the boxes' head."""

    BOXES = "boxes"
    MAP = "map"
    BALL = "ball"


@dataclass
class CourtWeights:
    path: Path
    tensors: dict[str, np.ndarray]
    """Named `<network>.<tensor>`."""
    training: dict[str, dict[str, Any]]
    """For each part: its steps, its seed, a hash of its labels, and their groups."""

    @classmethod
    def read(cls, path: Path) -> "CourtWeights":
        try:
            with safe_open(path, "np") as file:
                metadata = file.metadata() or {}
                if not FORMAT.items() <= metadata.items():
                    raise ValueError("it has another format")
                names = file.keys()
                tensors = {name: file.get_tensor(name) for name in names}
            return cls(path, tensors, json.loads(metadata["training"]))
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise _not_a_head(path, error) from error

    @property
    def is_pruned(self) -> bool:
        return any(name.startswith("resnet.") for name in self.tensors)

    @property
    def files(self) -> list[Path]:
        """All that its backbone is made from."""
        return [self.path] if self.is_pruned else [RESNET18.checked(), self.path]

    def state(self, name: str) -> dict[str, "Tensor"]:
        import torch

        return {
            key.removeprefix(f"{name}."): torch.tensor(value)
            for key, value in self.tensors.items()
            if key.startswith(f"{name}.")
        }

    def only(self, name: str, keys: Iterable[str]) -> "CourtWeights":
        """With nothing but these tensors of one network."""
        kept = self.tensors.keys() & {f"{name}.{key}" for key in keys}
        return replace(self, tensors={key: self.tensors[key] for key in kept})

    def load(self, name: str, network: Network) -> Network:
        try:
            network.load_state_dict(self.state(name))
        except RuntimeError as error:
            raise _not_a_head(self.path, f"its network `{name}` does not fit") from error
        return network.eval()

    def put(self, networks: Mapping[str, "nn.Module"]) -> None:
        if networks.keys() & BACKBONES:
            self.tensors = {
                key: value
                for key, value in self.tensors.items()
                if key.partition(".")[0] not in BACKBONES
            }
        for name, network in networks.items():
            for key, value in network.state_dict().items():
                stored = value.half() if value.ndim > 1 else value
                self.tensors[f"{name}.{key}"] = stored.cpu().contiguous().numpy()

    def blend(self, earlier: "CourtWeights", share: float) -> None:
        """Move back toward the weights that these went on from (Wortsman et al. 2022)."""
        for name in self.tensors.keys() & earlier.tensors.keys():
            new, old = self.tensors[name], earlier.tensors[name]
            if new.shape == old.shape:
                self.tensors[name] = np.asarray(new + share * (old.astype(float) - new), new.dtype)

    def write(self, path: Path) -> None:
        metadata = FORMAT | {"training": json.dumps(self.training, sort_keys=True)}
        with atomic(path) as partial:
            partial.write_bytes(save(self.tensors, metadata))


def _not_a_head(path: Path, cause: object) -> CourtsideError:
    return CourtsideError(
        f"{path} is not a court detector head ({cause}). Make one with "
        "`courtside train-detector`, or unset segment.weights to use the shipped one."
    )
