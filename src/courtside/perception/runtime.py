"""Running a frozen network on pictures: through OpenVINO on a CPU, through torch on a GPU.

A torch network is converted once and kept in the user's cache. CPU jobs then never import torch,
which would take longer than a short clip does.
"""

import ctypes
import hashlib
import logging
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from courtside.files import atomic, sha256
from courtside.settings.section import Compute
from courtside.weights.catalog import cache_folder

if TYPE_CHECKING:
    from torch import nn

log = logging.getLogger(__name__)

Forward = Callable[[np.ndarray], list[np.ndarray]]
TOLERANCE = 0.05
"""The relative error up to which a 16-bit network stands in for the 32-bit one."""


class Network:
    """Maps one (height, width, 3) picture to its outputs, without batch axes.

    The first picture of each size that is not blank runs in both precisions. The 16-bit one is
    kept only if the two agree.
    """

    def __init__(
        self, engine: str, half: str | None, build: Callable[[str, tuple], Forward]
    ) -> None:
        self._engine, self._half, self._build = engine, half, build
        self._forward: dict[tuple, Forward] = {}
        self._unchecked: set[tuple] = set()
        self._precision = "f32"

    def __str__(self) -> str:
        return f"{self._engine} {self._precision}"

    def __call__(self, picture: np.ndarray) -> list[np.ndarray]:
        batch = picture[None]
        if batch.shape not in self._forward:
            self._forward[batch.shape] = self._build("f32", batch.shape)
            self._unchecked.add(batch.shape)
        outputs = self._forward[batch.shape](batch)
        if self._half and batch.shape in self._unchecked and np.ptp(picture):
            self._unchecked.remove(batch.shape)
            quick = self._build(self._half, batch.shape)
            error = max(map(_relative_error, quick(batch), outputs))
            if error <= TOLERANCE:
                self._forward[batch.shape], self._precision = quick, self._half
            else:
                log.info("%s is off by %.0f%% here, so fp32 is used.", self._half, 100 * error)
        return [output[0] for output in outputs]


def _relative_error(found: np.ndarray, exact: np.ndarray) -> float:
    # Outputs near zero, such as the heat map of an empty court, are compared absolutely.
    error = np.linalg.norm(found - exact) / max(float(np.linalg.norm(exact)), 1.0)
    return float(np.nan_to_num(error, nan=np.inf))


def openvino() -> Any:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def on_openvino(model: Any, compute: Compute) -> Network:
    core = openvino().Core()

    def build(precision: str, shape: tuple) -> Forward:
        model.reshape(shape)
        options = {
            "INFERENCE_PRECISION_HINT": precision,
            "INFERENCE_NUM_THREADS": compute.threads,
            # Jobs that run side by side would all be pinned to the first core.
            "ENABLE_CPU_PINNING": False,
        }
        compiled = core.compile_model(model, "CPU", options)
        return lambda batch: list(compiled(batch).to_tuple())

    has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return Network(
        "openvino cpu", "bf16" if has_bf16 and compute.precision == "auto" else None, build
    )


def on_torch(module: "nn.Module", compute: Compute) -> Network:
    import torch

    from courtside.devices import half_precision, torch_device

    device = torch_device(compute.device)
    half = half_precision(device) if compute.precision == "auto" else None
    module = module.to(device).eval()

    def build(precision: str, _shape: tuple) -> Forward:
        def forward(batch: np.ndarray) -> list[np.ndarray]:
            with torch.inference_mode(), torch.autocast(device.type, half, precision != "f32"):
                outputs = module(torch.from_numpy(batch).to(device))
            return [output.float().cpu().numpy() for output in outputs]

        return forward

    return Network(f"torch {device}", str(half).removeprefix("torch.") if half else None, build)


def load_network(
    name: str, make_module: Callable[[], "nn.Module"], weights: Sequence[Path], compute: Compute
) -> Network:
    """`name` stands for the module's code in the cache: change it when that code changes."""
    if _wants_gpu(compute.device):
        return on_torch(make_module(), compute)
    ov = openvino()
    key = " ".join([ov.get_version(), *map(sha256, weights)])
    graph = (
        cache_folder() / "openvino" / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.xml"
    )
    if not graph.exists():
        _convert(make_module(), graph)
    return on_openvino(ov.Core().read_model(graph), compute)


def _wants_gpu(device: str) -> bool:
    if device != "auto":
        return device != "cpu"
    # Asking torch takes seconds, and without NVIDIA's driver the answer is known.
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    from courtside.devices import torch_device

    return torch_device(device).type != "cpu"


def _convert(module: "nn.Module", graph: Path) -> None:
    import torch

    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        example = torch.zeros(1, 64, 64, 3, dtype=torch.uint8)
        model = openvino().convert_model(module.eval(), example_input=example)
    # The inner block ends first, so the graph never appears before its weights.
    with atomic(graph) as xml, atomic(graph.with_suffix(".bin")) as weights:
        openvino().serialize(model, str(xml), str(weights))
