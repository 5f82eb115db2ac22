"""Running a frozen network on pictures: through OpenVINO on a CPU, through torch on a GPU."""

import platform
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from courtside.devices import batch_size_on, half_precision, inferring_on, torch_device, uses_gpu
from courtside.perception.inference.graphs import converted, core, quantised, read_graph
from courtside.perception.inference.precision import EXACT, choose_precision
from courtside.perception.interfaces import batches
from courtside.settings.section import Compute

if TYPE_CHECKING:
    from torch import nn

Forward = Callable[[np.ndarray], list[np.ndarray]]
Outputs = list[np.ndarray]

SHAPES_KEPT = 12
GPU_BATCH_SIZE = 16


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
        """`build` takes a precision and a batch's shape, whose sides may be -1, for any."""
        self.batch_size, self._lock = batch_size, threading.Lock()
        batch = probe[None]
        precision = choose_precision(quicker, lambda trial: build(trial, batch.shape)(batch))
        self._name = f"{engine} {precision}"
        self._forward = lru_cache(SHAPES_KEPT)(lambda shape: build(precision, shape))

    def __str__(self) -> str:
        return self._name

    def __call__(self, picture: np.ndarray) -> Outputs:
        return self.each([picture])[0]

    def each(self, pictures: Sequence[np.ndarray], *, any_size: bool = False) -> list[Outputs]:
        """For pictures of one size. With `any_size` it is slower, but not compiled for each."""
        results: list[Outputs] = []
        for group in batches(pictures, self.batch_size):
            batch = np.stack(group) if len(group) > 1 else np.ascontiguousarray(group[0])[None]
            shape = (len(batch), -1, -1, batch.shape[-1]) if any_size else batch.shape
            with self._lock:
                forward = self._forward(shape)
            results += map(list, zip(*forward(batch), strict=True))
        return results


def on_openvino(
    model: Any, compute: Compute, probe: np.ndarray, in_int8: Callable[[], Path] | None = None
) -> Network:
    def build(precision: str, shape: tuple) -> Forward:
        graph = read_graph(in_int8()) if in_int8 and precision == "int8" else model
        graph.reshape(shape)
        options = {
            "INFERENCE_PRECISION_HINT": EXACT if precision == "int8" else precision,
            # A picture for each thread is quicker than all threads on one, and as exact as one.
            "NUM_STREAMS": compute.threads,
            "INFERENCE_NUM_THREADS": compute.threads,
            # Jobs that run side by side would all be pinned to the first core.
            "ENABLE_CPU_PINNING": False,
        }
        compiled, local = core().compile_model(graph, "CPU", options), threading.local()

        def forward(batch: np.ndarray) -> list[np.ndarray]:
            if not hasattr(local, "request"):
                local.request = compiled.create_infer_request()
            return list(local.request.infer(batch, share_inputs=True).to_tuple())

        return forward

    quicker = halves(compute)
    # On Arm, OpenVINO only imitates int8.
    if in_int8 and compute.precision == "auto" and platform.machine() in ("x86_64", "AMD64"):
        quicker.insert(0, "int8")
    return Network("openvino cpu", quicker, build, probe)


def halves(compute: Compute) -> list[str]:
    """The precisions of 16 bits that OpenVINO has on this CPU, if they are allowed."""
    capabilities = core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return ["bf16"] if "BF16" in capabilities and compute.precision != "fp32" else []


def on_torch(module: "nn.Module", compute: Compute, probe: np.ndarray) -> Network:
    import torch

    # Threads take turns, or each would hold a batch in the GPU's memory.
    device, lock = torch_device(compute.device), threading.Lock()
    half = half_precision(device) if compute.precision != "fp32" else None
    module = module.to(device).eval()

    def build(precision: str, _shape: tuple) -> Forward:
        def forward(batch: np.ndarray) -> list[np.ndarray]:
            casting = nullcontext() if precision == EXACT else torch.autocast(device.type, half)
            with lock, inferring_on(device), casting:
                outputs = module(torch.from_numpy(batch).to(device))
                return [output.float().cpu().numpy() for output in outputs]

        return forward

    quicker = [str(half).removeprefix("torch.")] if half else []
    return Network(f"torch {device}", quicker, build, probe, batch_size_on(device, GPU_BATCH_SIZE))


def load_network(
    name: str,
    make_module: Callable[[], "nn.Module"],
    weights: Sequence[Path],
    compute: Compute,
    examples: Sequence[np.ndarray],
) -> Network:
    """The first of the `examples` checks the precision, and the others set the ranges of int8."""
    probe, *others = examples
    if uses_gpu(compute.device):
        return on_torch(make_module(), compute, probe)
    graph = converted(name, make_module, weights, probe.shape[-1])
    in_int8 = cache(lambda: quantised(graph, others))
    return on_openvino(read_graph(graph), compute, probe, in_int8)
