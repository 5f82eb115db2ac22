"""Torch networks as OpenVINO graphs, made once and kept in the user's cache.

CPU jobs then never import torch, which would take longer than a short clip does.
"""

import hashlib
import io
import logging
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from courtside.files import atomic, sha256
from courtside.perception.probes import PROBES
from courtside.weights.catalog import cache_folder

if TYPE_CHECKING:
    from torch import nn


def openvino() -> Any:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


@cache
def core() -> Any:
    """One for the life of the process.

    Each Core installs a stack for signal handlers. Two that are freed out of order leave a freed
    one in place, and the next Ctrl-C is then a segmentation fault.
    """
    return openvino().Core()


def converted(name: str, make_module: Callable[[], "nn.Module"], weights: Sequence[Path]) -> Path:
    """`name` stands for the module's code in the cache: change it when that code changes."""
    key = " ".join([openvino().get_version(), *map(sha256, [PROBES, *weights])])
    digest = hashlib.sha256(key.encode()).hexdigest()[:16]
    if not (graph := cache_folder() / "openvino" / f"{name}-{digest}.xml").exists():
        import torch

        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            example = torch.zeros(1, 64, 64, 3, dtype=torch.uint8)
            _save(openvino().convert_model(make_module().eval(), example_input=example), graph)
    return graph


def quantised(graph: Path, examples: Sequence[np.ndarray]) -> Path:
    """The graph in eight bits, with the ranges that its layers have on these inputs."""
    if not (result := graph.with_stem(f"{graph.stem}-int8")).exists():
        model = core().read_model(graph)
        logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)
        import nncf

        nncf.set_log_level(logging.ERROR)
        inputs = nncf.Dataset([example[None] for example in examples])
        # It draws progress bars.
        with redirect_stdout(io.StringIO()):
            _save(nncf.quantize(model, inputs, subset_size=len(examples)), result)
    return result


def _save(model: Any, graph: Path) -> None:
    # The inner block ends first, so the graph never appears before its weights.
    with atomic(graph) as xml, atomic(graph.with_suffix(".bin")) as weights:
        openvino().serialize(model, str(xml), str(weights))
