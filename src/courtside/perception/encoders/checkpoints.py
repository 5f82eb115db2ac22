"""Reading other people's checkpoints without running their code, and using all of one or none."""

import pickle
import re
from argparse import Namespace
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from courtside.errors import CourtsideError

State = dict[str, Tensor]


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    encoder: str
    source: str
    """Where to get the right file."""

    def refusal(self, cause: str) -> CourtsideError:
        return CourtsideError(
            f"{self.path} is not a usable {self.encoder} checkpoint: {cause}. "
            f"Set clips.weights to {self.source}."
        )

    def read(self) -> State:
        """Its tensors by name, out of any wrapping that a training script put round them."""
        content = self._content()
        for key in ("state_dict", "model"):
            if isinstance(content, Mapping) and isinstance(content.get(key), Mapping):
                content = content[key]
        items = content.items() if isinstance(content, Mapping) else ()
        # DataParallel and torch.compile each put a word before every name.
        state = {
            re.sub(r"^(module\.|_orig_mod\.)+", "", str(name)): value
            for name, value in items
            if isinstance(value, Tensor)
        }
        if not state:
            raise self.refusal("it holds no tensors by name")
        return state

    def _content(self) -> object:
        try:
            if self.path.suffix == ".safetensors":
                return load_file(self.path)
            with torch.serialization.safe_globals([Namespace]):
                return torch.load(self.path, map_location="cpu", weights_only=True)
        # A damaged file can end in almost any kind of exception.
        except Exception as error:
            found = re.search(r"GLOBAL ([\w.]+)", str(error))
            if found and isinstance(error, pickle.UnpicklingError):
                raise self.refusal(
                    f"it holds a Python object, {found[1]}, whose loading could run code. "
                    "If you trust it, save its state_dict alone with torch.save"
                ) from error
            if isinstance(error, OSError) and error.filename:
                raise self.refusal(f"it cannot be read ({error.strerror})") from error
            raise self.refusal(
                "it is cut off, damaged, or not a PyTorch or safetensors file"
            ) from error

    def fill(self, network: nn.Module, state: State, unused: Collection[str] = ()) -> None:
        """Replace every weight of the network. `unused` names layers that it does without."""
        # Batch normalisation's counter is not a weight, and old checkpoints lack it.
        own = {k: v for k, v in network.state_dict().items() if not _is_counter(k)}
        given = {
            name: value
            for name, value in state.items()
            if not _is_counter(name) and (name in own or name.split(".")[0] not in unused)
        }
        if missing := [name for name in own if name not in given]:
            raise self.refusal(
                f"it lacks {len(missing)} of the {len(own)} tensors, such as {missing[0]}"
            )
        for name, value in own.items():
            if given[name].shape != value.shape:
                raise self.refusal(
                    f"{name} has the shape {tuple(given[name].shape)}, not {tuple(value.shape)}"
                )
            if not given[name].isfinite().all():
                raise self.refusal(f"{name} holds NaN or infinite values")
        if extra := [name for name in given if name not in own]:
            raise self.refusal(
                f"the network has no place for {len(extra)} of its tensors, such as {extra[0]}"
            )
        weights = {name: given[name].to(value.dtype) for name, value in own.items()}
        network.load_state_dict(weights, strict=False, assign=True)


def _is_counter(name: str) -> bool:
    return name.endswith("num_batches_tracked")
