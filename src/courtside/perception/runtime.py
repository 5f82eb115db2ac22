"""Running a frozen network on pictures: through OpenVINO on a CPU, through torch on a GPU."""

import ctypes
import platform
import sys
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from courtside.perception.graphs import converted, core, quantised
from courtside.perception.precision import EXACT, choose_precision
from courtside.settings.section import Compute

if TYPE_CHECKING:
    from torch import nn

Forward = Callable[[np.ndarray], list[np.ndarray]]
Outputs = list[np.ndarray]

SHAPES_KEPT = 3
GPU_BATCH = 16


class Network:
    """Maps a (height, width, 3) picture to its outputs, without batch axes, from any thread."""

    def __init__(
        self,
        engine: str,
        quicker: Sequence[str],
        build: Callable[[str, tuple], Forward],
        probe: np.ndarray,
        batch_size: int = 1,
    ) -> None:
        """`build` takes a precision and a batch's shape."""
        self.batch_size, self._lock = batch_size, threading.Lock()
        batch = probe[None]
        precision = choose_precision(quicker, lambda own: build(own, batch.shape)(batch))
        self._name = f"{engine} {precision}"
        self._forward = lru_cache(SHAPES_KEPT)(lambda shape: build(precision, shape))

    def __str__(self) -> str:
        return self._name

    def __call__(self, picture: np.ndarray) -> Outputs:
        return self.each([picture])[0]

    def each(self, pictures: Sequence[np.ndarray]) -> list[Outputs]:
        """For pictures of one size."""
        results: list[Outputs] = []
        for start in range(0, len(pictures), self.batch_size):
            own = pictures[start : start + self.batch_size]
            batch = np.stack(own) if len(own) > 1 else np.ascontiguousarray(own[0])[None]
            with self._lock:
                forward = self._forward(batch.shape)
            results += map(list, zip(*forward(batch), strict=True))
        return results


def on_openvino(
    model: Any, compute: Compute, probe: np.ndarray, in_int8: Callable[[], Path] | None = None
) -> Network:
    def build(precision: str, shape: tuple) -> Forward:
        own = core().read_model(in_int8()) if in_int8 and precision == "int8" else model
        own.reshape(shape)
        options = {
            "INFERENCE_PRECISION_HINT": EXACT if precision == "int8" else precision,
            # A picture for each thread is quicker than all threads on one, and as exact as one.
            "NUM_STREAMS": compute.threads,
            "INFERENCE_NUM_THREADS": compute.threads,
            # Jobs that run side by side would all be pinned to the first core.
            "ENABLE_CPU_PINNING": False,
        }
        compiled, local = core().compile_model(own, "CPU", options), threading.local()

        def forward(batch: np.ndarray) -> list[np.ndarray]:
            if not hasattr(local, "request"):
                local.request = compiled.create_infer_request()
            return list(local.request.infer(batch, share_inputs=True).to_tuple())

        return forward

    can, quicker = core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"), []
    # On Arm, OpenVINO only imitates int8.
    if in_int8 and compute.precision == "auto" and platform.machine() in ("x86_64", "AMD64"):
        quicker.append("int8")
    if "BF16" in can and compute.precision != "fp32":
        quicker.append("bf16")
    return Network("openvino cpu", quicker, build, probe)


def on_torch(module: "nn.Module", compute: Compute, probe: np.ndarray) -> Network:
    import torch

    from courtside.devices import batch_size_on, half_precision, torch_device

    device = torch_device(compute.device)
    half = half_precision(device) if compute.precision != "fp32" else None
    module = module.to(device).eval()

    def build(precision: str, _shape: tuple) -> Forward:
        def forward(batch: np.ndarray) -> list[np.ndarray]:
            with torch.inference_mode(), torch.autocast(device.type, half, precision != EXACT):
                outputs = module(torch.from_numpy(batch).to(device))
            return [output.float().cpu().numpy() for output in outputs]

        return forward

    quicker = [str(half).removeprefix("torch.")] if half else []
    return Network(f"torch {device}", quicker, build, probe, batch_size_on(device, GPU_BATCH))


def load_network(
    name: str,
    make_module: Callable[[], "nn.Module"],
    weights: Sequence[Path],
    compute: Compute,
    examples: Sequence[np.ndarray],
) -> Network:
    """The first of the `examples` checks the precision, and the others set the ranges of int8."""
    probe, *others = examples
    if wants_gpu(compute.device):
        return on_torch(make_module(), compute, probe)
    graph = converted(name, make_module, weights)
    model = core().read_model(graph)
    return on_openvino(model, compute, probe, lambda: quantised(graph, others))


def wants_gpu(device: str) -> bool:
    if device != "auto":
        return device != "cpu"
    # Asking torch takes seconds, and without NVIDIA's driver the answer is known.
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    from courtside.devices import torch_device

    return torch_device(device).type != "cpu"
