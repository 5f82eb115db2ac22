import subprocess
import sys

import numpy as np
import pytest
import torch
from footage import texture
from torch import nn

from courtside.devices import half_precision
from courtside.perception.backbone import Backbone
from courtside.perception.features import FeatureMaps
from courtside.perception.research.mixed import mix_precision
from courtside.perception.runtime import Network, on_torch
from courtside.settings.section import Compute
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.weights.catalog import RESNET18

FP32 = Compute(device="cpu", precision="fp32")


def test_the_converted_network_agrees_with_torch():
    picture = texture(0, 96, 64)
    [expected] = on_torch(Backbone(RESNET18.checked(), (3,)), FP32, picture)(picture)
    [found] = FeatureMaps(3, FP32).each([picture])
    np.testing.assert_allclose(found, expected.transpose(1, 2, 0), atol=1e-3)


@pytest.mark.parametrize(("precision", "tolerance"), [("auto", 0.1), ("half", 0.02)])
def test_pooled_features_keep_close_to_fp32(precision, tolerance):
    pictures = list(render(simulate_play(5), 320, 180, frames=[0]))
    quick = FeatureMaps(3, Compute(device="cpu", precision=precision))
    found, exact = (own.each(pictures)[0].mean((0, 1)) for own in (quick, FeatureMaps(3, FP32)))
    assert np.linalg.norm(found - exact) < tolerance * np.linalg.norm(exact)
    assert precision == "auto" or "int8" not in str(quick)


@pytest.mark.parametrize(
    ("int8", "bf16", "kept"),
    [(1.1, 1.0, "int8"), (1.5, 1.01, "bf16"), (1.5, 1.1, "f32"), (np.nan, np.inf, "f32")],
)
def test_the_quickest_precision_that_agrees_on_the_probe_is_kept(int8, bf16, kept):
    errors = {"int8": int8, "bf16": bf16, "f32": 1.0}

    def build(precision, _shape):
        return lambda batch: [batch * errors[precision]]

    network = Network("test", ["int8", "bf16"], build, texture(0) + 1.0)
    np.testing.assert_allclose(network(texture(1, 32, 32))[0], texture(1, 32, 32) * errors[kept])
    assert str(network) == f"test {kept}"


def test_batches_give_each_picture_its_own_outputs():
    def build(_precision, _shape):
        return lambda batch: [batch.sum((1, 2, 3)), np.full(len(batch), len(batch))]

    pictures = [texture(seed) for seed in range(5)]
    found = Network("test", [], build, pictures[0], batch_size=2).each(pictures)
    assert found == [[own.sum(), size] for own, size in zip(pictures, [2, 2, 2, 2, 1], strict=True)]


@pytest.mark.skipif(not half_precision(torch.device("cpu")), reason="this CPU has no bf16")
@pytest.mark.parametrize(("offset", "kept"), [(0, "bfloat16"), (1000, "f32")])
def test_convolutions_are_halved_unless_that_changes_the_result(offset, kept):
    difference = nn.Conv2d(2, 1, 1, bias=False).requires_grad_(False)
    difference.weight[0, :, 0, 0] = torch.tensor([1.0, -1.0])
    values = torch.rand(1, 2, 8, 8, generator=torch.Generator().manual_seed(0)) + offset
    exact = difference(values)
    assert mix_precision(difference, Compute(), lambda: [difference(values).numpy()]) == kept
    assert difference(values).dtype == torch.float32
    assert torch.equal(difference(values), exact) == (kept == "f32")


def run(job):
    return subprocess.check_output([sys.executable, "-c", job], text=True).strip()


def test_a_cpu_job_loads_neither_torch_nor_telemetry_once_its_network_is_converted():
    FeatureMaps(4, Compute(device="cpu"))
    job = """
import sys
from courtside.stages.clips import Compute, FeatureMaps
FeatureMaps(4, Compute(device="cpu"))
print([name for name in ("openvino", "torch", "openvino_telemetry") if sys.modules.get(name)])
"""
    assert run(job) == "['openvino']"


def test_quantising_opens_no_socket_and_prints_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("COURTSIDE_CACHE", str(tmp_path))
    job = """
import sys
CALLS = "socket.connect", "socket.getaddrinfo"
sys.addaudithook(lambda event, _: event in CALLS and print(event))
from torch import nn
from courtside.perception.graphs import converted, quantised
from courtside.perception.probes import probes

class Small(nn.Conv2d):
    def forward(self, pictures):
        return super().forward(pictures.float().permute(0, 3, 1, 2)).relu()

graph = quantised(converted("small", lambda: Small(3, 4, 3), []), probes(32, 32))
print("FakeQuantize" in graph.read_text())
"""
    assert run(job) == "True"
