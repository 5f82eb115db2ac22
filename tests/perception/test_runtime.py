import subprocess
import sys

import numpy as np
import pytest
from footage import texture

from courtside.perception.backbone import Backbone
from courtside.perception.features import FeatureMaps
from courtside.perception.runtime import Network, on_torch
from courtside.settings.section import Compute
from courtside.weights.catalog import RESNET18

FP32 = Compute(device="cpu", precision="fp32")


def test_the_converted_network_agrees_with_torch():
    picture = texture(0, 96, 64)
    [expected] = on_torch(Backbone(RESNET18.checked(), (3,)), FP32)(picture)
    found = FeatureMaps(3, FP32)(picture)
    np.testing.assert_allclose(found, expected.transpose(1, 2, 0), atol=1e-3)


@pytest.mark.parametrize(("error", "kept"), [(1.01, "bf16"), (1.2, "f32"), (np.nan, "f32")])
def test_reduced_precision_is_kept_only_where_it_agrees_on_a_real_picture(error, kept):
    def build(precision, _shape):
        return lambda batch: [batch * (1.0 if precision == "f32" else error)]

    network, picture = Network("test", "bf16", build), texture(0)
    network(np.zeros_like(picture))
    np.testing.assert_array_equal(network(picture)[0], picture)
    np.testing.assert_allclose(network(picture)[0], picture * (error if kept == "bf16" else 1))
    assert str(network) == f"test {kept}"


def test_a_cpu_job_loads_neither_torch_nor_telemetry_once_its_network_is_converted():
    FeatureMaps(4, FP32)
    job = """
import sys
from courtside.stages.clips import Compute, FeatureMaps
FeatureMaps(4, Compute(device="cpu"))
print([name for name in ("openvino", "torch", "openvino_telemetry") if sys.modules.get(name)])
"""
    assert subprocess.check_output([sys.executable, "-c", job], text=True).strip() == "['openvino']"
