"""Choosing a device, with torch's answers as they are on a machine with GPUs."""

import pytest
import torch

from courtside import devices
from courtside.devices import half_precision, torch_device
from courtside.errors import CourtsideError

NO_KERNELS = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def gpus(monkeypatch):
    """torch lists two. The first is a V100, and the second an A100."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    capabilities = [(7, 0), (8, 0)]
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda gpu: capabilities[gpu.index])
    devices._cuda_works.cache_clear()
    yield
    devices._cuda_works.cache_clear()


def test_a_gpu_that_is_not_there_is_an_error_and_not_the_cpu(gpus):
    with pytest.raises(CourtsideError, match="device is cuda:2, but torch finds 2"):
        torch_device("cuda:2")


def test_a_gpu_that_computes_is_taken(gpus, monkeypatch):
    monkeypatch.setattr(torch, "ones", lambda *shape, device: torch.zeros(shape))
    assert [str(torch_device(name)) for name in ("auto", "cuda:1")] == ["cuda", "cuda:1"]


def test_a_gpu_without_kernels_is_passed_over_aloud_or_refused_if_named(gpus, monkeypatch, caplog):
    def launch(*_shape, device):
        raise RuntimeError(f"{NO_KERNELS}\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1")

    monkeypatch.setattr(torch, "ones", launch)
    assert [torch_device("auto").type for _ in range(2)] == ["cpu", "cpu"]
    [message] = caplog.messages
    assert message.startswith("Using the CPU")
    assert NO_KERNELS in message
    with pytest.raises(CourtsideError, match=f"device is cuda, but .*{NO_KERNELS}.*device=cpu"):
        torch_device("cuda")


def test_the_16_bit_type_is_that_of_the_chosen_gpu(gpus):
    types = [half_precision(torch.device("cuda", index)) for index in (0, 1)]
    assert types == [torch.float16, torch.bfloat16]


def test_fp32_is_not_rounded_to_tf32():
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = True
    torch_device("auto")
    assert not torch.backends.cudnn.allow_tf32
    assert not torch.backends.cuda.matmul.allow_tf32
