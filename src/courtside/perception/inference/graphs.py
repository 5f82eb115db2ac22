"""Torch networks as OpenVINO graphs, made once and kept in the user's cache.

CPU jobs then never import torch, which would take longer than a short clip does.
"""

import hashlib
import io
import logging
import os
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from courtside.errors import CourtsideError
from courtside.files import atomic, sha256
from courtside.perception.inference.sources import code_behind
from courtside.weights.catalog import cache_folder, cache_lock

if TYPE_CHECKING:
    from torch import nn

MAX_UNUSED_SECONDS = 30 * 24 * 3600
"""Each upgrade of torch, timm or OpenVINO leaves 130 MB of graphs behind."""


def openvino() -> Any:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    # With only oneDNN held to older instructions, OpenVINO mixes two kinds and crashes.
    if limit := os.environ.get("ONEDNN_MAX_CPU_ISA"):
        os.environ.setdefault("OV_CPU_MAX_ISA", limit)
    import openvino

    return openvino


@cache
def core() -> Any:
    """One for the life of the process.

    Each Core installs a stack for signal handlers. Two that are freed out of order leave a freed
    one in place, and the next Ctrl-C is then a segmentation fault.
    """
    return openvino().Core()


def converted(
    name: str, make_module: Callable[[], "nn.Module"], weights: Sequence[Path], channels: int = 3
) -> Path:
    """`make_module` imports the network's code itself, and `name` tells its variants apart."""

    def convert() -> Any:
        import torch

        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            example = torch.zeros(1, 64, 64, channels, dtype=torch.uint8)
            return openvino().convert_model(make_module().eval(), example_input=example)

    versions = map(version, ("openvino", "torch", "timm"))
    parts = *versions, *map(sha256, weights), code_behind(make_module), code_behind(convert)
    return _made_once(name, map(str.encode, parts), convert)


def quantised(graph: Path, examples: Sequence[np.ndarray]) -> Path:
    """The graph in eight bits, with the ranges that its layers have on these inputs."""

    def quantise() -> Any:
        model = read_graph(graph)
        logging.getLogger("torch.utils.cpp_extension").setLevel(logging.ERROR)
        import nncf

        nncf.set_log_level(logging.ERROR)
        inputs = nncf.Dataset([example[None] for example in examples])
        # It draws progress bars.
        with redirect_stdout(io.StringIO()):
            return nncf.quantize(model, inputs, subset_size=len(examples))

    recipe = version("nncf") + code_behind(quantise)
    parts = recipe.encode(), *(example.tobytes() for example in examples)
    return _made_once(f"{graph.stem}-int8", parts, quantise)


def read_graph(graph: Path) -> Any:
    try:
        return core().read_model(graph)
    except RuntimeError as error:
        raise CourtsideError(f"{graph} is damaged. Delete it, and it is made again.") from error


def _made_once(name: str, parts: Iterable[bytes], make: Callable[[], Any]) -> Path:
    """A graph is never replaced, because other processes map its weights into their memory."""
    digest = hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
    graph = cache_folder() / "openvino" / f"{name}-{digest}.xml"
    # Its time tells its last use. It may be missing, or in a cache that we may only read.
    with suppress(OSError):
        os.utime(graph)
    if not graph.exists():
        with cache_lock(graph):
            if not graph.exists():
                _delete_unused(graph.parent)
                _save(make(), graph)
    return graph


def _delete_unused(folder: Path) -> None:
    for graph in folder.glob("*.xml"):
        with suppress(OSError):
            if time.time() - graph.stat().st_mtime > MAX_UNUSED_SECONDS:
                graph.unlink()
                graph.with_suffix(".bin").unlink()


def _save(model: Any, graph: Path) -> None:
    # The inner block ends first, so the graph never appears before its weights.
    with atomic(graph) as xml, atomic(graph.with_suffix(".bin")) as weights:
        try:
            openvino().serialize(model, str(xml), str(weights))
        except RuntimeError as error:
            raise OSError("OpenVINO stored only a part, as on a full disk") from error
