"""Reading other people's checkpoints without running their code, and using all of one or none."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn, serialization

from courtside.errors import CourtsideError

State = dict[str, Tensor]
BESIDE_THE_TENSORS = (
    *(f"numpy.{core}.multiarray._reconstruct" for core in ("core", "_core")),
    *(f"numpy.{core}.multiarray.scalar" for core in ("core", "_core")),
    *("numpy.dtype", "numpy.ndarray", "argparse.Namespace", "builtins.getattr"),
    "mmengine.logging.history_buffer.HistoryBuffer",
)
"""What a checkpoint's options, notes and training log are made of. None of it is built."""


class _Ignored:
    def __init__(self, *_arguments: Any) -> None: ...

    def __setstate__(self, _state: Any) -> None: ...


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    model: str
    remedy: str

    def refusal(self, cause: str) -> CourtsideError:
        problem = f"{self.path} is not a usable {self.model} checkpoint"
        return CourtsideError(f"{problem}: {cause}. {self.remedy}")

    def read(self) -> State:
        """Its tensors by name, out of any wrapping that a training script put round them."""
        content = self.content()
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

    def content(self) -> Any:
        # The list is global to the process, and ultralytics leaves some of the same names on it.
        others = serialization.get_safe_globals()
        serialization.clear_safe_globals()
        try:
            if self.path.suffix == ".safetensors":
                return load_file(self.path)
            with serialization.safe_globals([(_Ignored, name) for name in BESIDE_THE_TENSORS]):
                return torch.load(self.path, map_location="cpu", weights_only=True)
        # A damaged file can end in almost any kind of exception.
        except Exception as error:
            cause = "it is cut off, damaged, or not a PyTorch or safetensors file"
            if isinstance(error, OSError) and error.filename:
                cause = f"it cannot be read ({error.strerror})"
            elif pickled := re.search(r"GLOBAL ([\w.]+)", str(error)):
                cause = (
                    f"it holds a Python object, {pickled[1]}, whose loading could run code. "
                    "If you trust it, save its state_dict alone with torch.save"
                )
            raise self.refusal(cause) from error
        finally:
            serialization.add_safe_globals(others)

    def fill(self, network: nn.Module, state: State, unused: Collection[str] = ()) -> None:
        """Replace every weight of the network. `unused` names layers that it does without."""
        # Batch normalisation's counter is not a weight, and old checkpoints lack it.
        expected = {k: v for k, v in network.state_dict().items() if not _is_counter(k)}
        given = {
            name: value
            for name, value in state.items()
            if not _is_counter(name) and (name in expected or name.split(".")[0] not in unused)
        }
        if missing := [name for name in expected if name not in given]:
            raise self.refusal(
                f"it lacks {len(missing)} of the {len(expected)} tensors, such as {missing[0]}"
            )
        for name, value in expected.items():
            if given[name].shape != value.shape:
                raise self.refusal(
                    f"{name} has the shape {tuple(given[name].shape)}, not {tuple(value.shape)}"
                )
            if not given[name].isfinite().all():
                raise self.refusal(f"{name} holds NaN or infinite values")
        if extra := [name for name in given if name not in expected]:
            raise self.refusal(
                f"the network has no place for {len(extra)} of its tensors, such as {extra[0]}"
            )
        weights = {name: given[name].to(value.dtype) for name, value in expected.items()}
        network.load_state_dict(weights, strict=False, assign=True)


def _is_counter(name: str) -> bool:
    return name.endswith("num_batches_tracked")
