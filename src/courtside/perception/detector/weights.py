"""The court detector's file: the networks of its three parts, and what each was trained on."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from courtside.errors import CourtsideError
from courtside.files import atomic

if TYPE_CHECKING:
    from torch import nn

FORMAT = {"format": "courtside court head", "format_version": "2"}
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

    def load(self, name: str, network: Network) -> Network:
        import torch

        state = {
            key.removeprefix(f"{name}."): torch.tensor(value)
            for key, value in self.tensors.items()
            if key.startswith(f"{name}.")
        }
        try:
            network.load_state_dict(state)
        except RuntimeError as error:
            raise _not_a_head(self.path, f"its network `{name}` does not fit") from error
        return network.eval()

    def put(self, networks: Mapping[str, "nn.Module"]) -> None:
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
