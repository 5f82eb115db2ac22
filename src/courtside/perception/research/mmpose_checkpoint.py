"""Reading the tensors of an mmpose checkpoint, without running anything else that it pickles."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, serialization

from courtside.errors import CourtsideError

BESIDE_THE_TENSORS = [
    *(
        f"numpy.{core}.multiarray.{name}"
        for core in ("core", "_core")
        for name in ("_reconstruct", "scalar")
    ),
    "numpy.dtype",
    "numpy.ndarray",
    "mmengine.logging.history_buffer.HistoryBuffer",
    "builtins.getattr",
]
"""What a checkpoint's notes on its data set and its training log are made of."""


class _Ignored:
    def __init__(self, *_arguments: Any) -> None: ...

    def __setstate__(self, _state: Any) -> None: ...


def read_tensors(weights: Path) -> dict[str, Tensor]:
    # The list is global to the process, and ultralytics leaves some of the same names on it.
    others = serialization.get_safe_globals()
    serialization.clear_safe_globals()
    try:
        with serialization.safe_globals([(_Ignored, name) for name in BESIDE_THE_TENSORS]):
            return torch.load(weights, "cpu", weights_only=True)["state_dict"]
    except Exception as error:
        raise CourtsideError(
            f"{weights} is damaged, is not an mmpose checkpoint, or holds code of its own, which "
            "is never run. Unset pose.weights to download the published one."
        ) from error
    finally:
        serialization.add_safe_globals(others)
