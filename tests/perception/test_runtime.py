import subprocess
import sys

import numpy as np
import pytest
import torch
from footage import texture
from meta_gpu import META, MetaGpu
from torch import nn

from courtside.perception.backends import load_detector
from courtside.perception.features.backbone import Backbone
from courtside.perception.features.encoders.preprocessing import OnBytes
from courtside.perception.features.maps import FeatureMaps
from courtside.perception.inference import mixed, runtime
from courtside.perception.inference.mixed import mix_precision
from courtside.perception.inference.runtime import Network, on_torch
from courtside.settings.perception import SegmentSettings
from courtside.settings.section import Compute
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.weights.catalog import RESNET18

FP32 = Compute(device="cpu", precision="fp32")


def test_the_converted_network_agrees_with_torch():
    picture = texture(0, 96, 64)
    [expected] = on_torch(Backbone(RESNET18.checked(), (3,)), FP32, picture)(picture)
    [features] = FeatureMaps(3, FP32).each([picture])
    np.testing.assert_allclose(features, expected.transpose(1, 2, 0), atol=1e-3)


@pytest.mark.parametrize(("precision", "tolerance"), [("auto", 0.1), ("half", 0.02)])
def test_pooled_features_keep_close_to_fp32(precision, tolerance):
    pictures = list(render(simulate_play(5), 320, 180, frames=[0]))
    quick = FeatureMaps(3, Compute(device="cpu", precision=precision))
    mean, exact = (maps.each(pictures)[0].mean((0, 1)) for maps in (quick, FeatureMaps(3, FP32)))
    assert np.linalg.norm(mean - exact) < tolerance * np.linalg.norm(exact)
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
    outputs = Network("test", [], build, pictures[0], batch_size=2).each(pictures)
    assert outputs == [[pictures[n].sum(), size] for n, size in enumerate([2, 2, 2, 2, 1])]


@pytest.fixture(params=[torch.bfloat16, torch.float16], ids=str)
def half(request, monkeypatch):
    """The name of a GPU's 16-bit type, which any CPU can imitate."""
    for module in (mixed, runtime):
        monkeypatch.setattr(module, "half_precision", lambda _device: request.param)
    return str(request.param).removeprefix("torch.")


@pytest.mark.parametrize("offset", [0, 10_000])
def test_convolutions_are_halved_unless_that_changes_the_result(offset, half):
    difference = nn.Conv2d(2, 1, 1, bias=False).requires_grad_(False)
    difference.weight[0, :, 0, 0] = torch.tensor([1.0, -1.0])
    values = torch.rand(1, 2, 8, 8, generator=torch.Generator().manual_seed(0)) + offset
    exact = difference(values)
    kept = mix_precision(difference, Compute(), lambda: [difference(values).numpy()])
    assert kept == ("f32" if offset else half)
    assert difference(values).dtype == torch.float32
    assert torch.equal(difference(values), exact) == (kept == "f32")


def test_a_network_that_fails_in_16_bits_stays_in_32(half):
    layer, values = nn.Conv2d(2, 4, 3).requires_grad_(False), torch.rand(1, 2, 8, 8)
    assert mix_precision(layer, Compute(), lambda: [layer(values).view(-1).numpy()]) == "f32"
    assert layer(values).view(-1).shape == (144,)


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_a_torch_network_runs_in_16_bits_unless_fp32_is_asked_for(precision, half):
    layer, types = nn.Conv2d(3, 2, 1), []
    layer.register_forward_hook(lambda _layer, _inputs, output: types.append(str(output.dtype)))
    module, picture = OnBytes(layer, (0.5,) * 3, (0.25,) * 3), texture(0, 32, 32)
    network = on_torch(module, Compute(device="cpu", precision=precision), picture)
    assert network(picture)[0].dtype == np.float32
    assert str(network) == f"torch cpu {half if precision == 'auto' else 'f32'}"
    assert types[-1] == f"torch.{half if precision == 'auto' else 'float32'}"


def test_on_a_gpu_feature_maps_are_made_in_batches():
    with MetaGpu() as gpu:
        maps = FeatureMaps(3, META).each([texture(0, 96, 64)] * 3)
    assert np.shape(maps) == (3, 4, 6, 256)
    assert set(gpu.convolutions) == {("meta", torch.float32, 3)}


def test_on_a_gpu_the_court_networks_take_batches():
    with MetaGpu() as gpu:
        detector = load_detector(SegmentSettings(), META)
        gpu.convolutions.clear()
        detections = detector.detect([texture(0, 96, 64)] * 3)
    assert [boxes.class_map.shape[-1] for boxes in detections] == [4] * 3
    assert {device for device, _, _ in gpu.convolutions} == {"meta"}
    assert gpu.convolutions[0][2] == 3
    assert (str(detector), detector.batch_size) == ("court, torch meta f32", 8)


def test_a_cpu_job_loads_neither_torch_nor_telemetry_once_its_network_is_converted():
    FeatureMaps(4, Compute(device="cpu"))
    job = """
import sys
from courtside.stages.clips import Compute, FeatureMaps
FeatureMaps(4, Compute(device="cpu"))
print([name for name in ("openvino", "torch", "openvino_telemetry") if sys.modules.get(name)])
"""
    assert subprocess.check_output([sys.executable, "-c", job], text=True).strip() == "['openvino']"
