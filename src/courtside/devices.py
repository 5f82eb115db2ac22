"""Choosing a torch device and its precision."""

import torch

from courtside.errors import CourtsideError


def torch_device(name: str) -> torch.device:
    """`auto` is CUDA where there is a GPU. A device that is named must exist."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    count = {"cuda": torch.cuda.device_count, "mps": torch.mps.device_count}.get(device.type)
    if count and (device.index or 0) >= count():
        raise CourtsideError(
            f"device is {name}, but torch finds {count()} such devices here. Set device=cpu."
        )
    return device


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that this device computes natively, if any."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return None


def batch_size_on(device: torch.device, size: int) -> int:
    """On a CPU, a batch overflows the caches, and is slower than its pictures one by one."""
    return 1 if device.type == "cpu" else size
