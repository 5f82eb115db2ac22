"""The one way from the `device` setting to a torch device, and what depends on the device.

torch is imported late, because extraction on a CPU does without it.
"""

import ctypes
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from courtside.errors import CourtsideError

if TYPE_CHECKING:
    import torch

log = logging.getLogger(__name__)


def torch_device(name: str) -> "torch.device":
    """`auto` is CUDA where torch can compute on it. A device that is named must work."""
    import torch

    # cuDNN would round fp32 to TF32's ten bits. Speed comes from 16 bits, which are checked.
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() and _cuda_works() else "cpu")
    if problem := _problem(name):
        raise CourtsideError(f"device is {name}, but {problem}, or set device=cpu.")
    return torch.device(name)


def uses_gpu(name: str) -> bool:
    if name == "auto":
        # Asking torch takes seconds, and without NVIDIA's driver the answer is known.
        try:
            ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
        except OSError:
            return False
    return name != "cpu" and torch_device(name).type != "cpu"


@cache
def _cuda_works() -> bool:
    if problem := _problem("cuda"):
        log.warning("Using the CPU: %s, or set device=cpu.", problem)
    return not problem


def _problem(name: str) -> str | None:
    """Why torch cannot use the device, and the way out."""
    import torch

    device = torch.device(name)
    if device.type not in ("cuda", "mps"):
        return None
    if (device.index or 0) >= (count := getattr(torch, device.type).device_count()):
        return f"torch finds {count} such devices here. Check its number and its driver"
    try:
        # torch lists a GPU that it or cuDNN has no kernels for, and fails at the first one.
        ones = torch.ones(1, 1, 1, 1, device=device)
        torch.conv2d(ones, ones).cpu()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        return f"torch cannot compute on the GPU ({cause}). Free it, install a torch built for it"
    return None


@contextmanager
def inferring_on(device: "torch.device") -> Iterator[None]:
    """No gradients, and a library's bare `.cuda()` means this GPU. Both hold for one thread."""
    import torch

    with torch.no_grad(), torch.cuda.device(device if device.type == "cuda" else -1):
        yield


def half_precision(device: "torch.device") -> "torch.dtype | None":
    """The 16-bit type that this device computes natively, if any."""
    import torch

    if device.type == "cuda":
        major, _ = torch.cuda.get_device_capability(device)
        return torch.bfloat16 if major >= 8 else torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return None


def batch_size_on(device: "torch.device", size: int) -> int:
    """On a CPU, a batch overflows the caches, and is slower than its pictures one by one."""
    return 1 if device.type == "cpu" else size
