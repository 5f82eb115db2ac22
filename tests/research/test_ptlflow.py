import numpy as np
import ptlflow
import pytest
import torch
from footage import plain, texture
from meta_gpu import META, MetaGpu
from ptlflow.utils.io_adapter import IOAdapter

from courtside.errors import CourtsideError
from courtside.perception.backends import load_flow_estimator
from courtside.settings.perception import FlowSettings
from courtside.settings.section import Compute


def load(weights, precision="auto", **settings):
    settings = FlowSettings(backend="ptlflow", weights=weights, **settings)
    return load_flow_estimator(settings, Compute(device="cpu", precision=precision))


@pytest.fixture(scope="module")
def raft(raft_weights):
    return load(raft_weights)


def test_each_pair_of_a_batch_gets_its_shift(raft):
    # The size is no multiple of the model's stride.
    scene, shifts = texture(0, 240, 180), [(5, -3), (-2, 6)]
    first = scene[20:153, 20:191]
    seconds = [scene[20 - y : 153 - y, 20 - x : 191 - x] for x, y in shifts]
    for field, shift in zip(raft.estimate([first] * 2, seconds), shifts, strict=True):
        assert field.shape == (133, 171, 2)
        assert np.median(np.linalg.norm(field - shift, axis=-1)) < 0.5


def test_another_model_gives_what_ptlflows_adapter_does(tmp_path):
    model = ptlflow.get_model("rapidflow_it1").eval()
    torch.save({"state_dict": model.state_dict()}, tmp_path / "untrained.ckpt")
    first, second = texture(0, 192, 128), texture(1, 192, 128)
    estimator = load(tmp_path / "untrained.ckpt", "fp32", model="rapidflow_it1")
    [field] = estimator.estimate([first], [second])
    bgr = [picture[..., ::-1].copy() for picture in (first, second)]
    expected = model(IOAdapter(model.output_stride, (128, 192)).prepare_inputs(bgr))["flows"]
    np.testing.assert_allclose(field, expected[0, 0].detach().permute(1, 2, 0), atol=1e-4)


def test_on_a_gpu_the_pairs_of_a_batch_go_through_at_once(raft_weights):
    with MetaGpu() as gpu:
        estimator = load_flow_estimator(FlowSettings(backend="ptlflow", weights=raft_weights), META)
        estimator._network.iters = 1
        fields = estimator.estimate([plain(0, 64, 36)] * 3, [plain(9, 64, 36)] * 3)
    assert [field.shape for field in fields] == [(36, 64, 2)] * 3
    assert gpu.convolutions[-1] == ("meta", torch.float32, 3)
    assert estimator.batch_size == 4


def test_with_device_cpu_the_weights_never_touch_a_gpu_that_is_there(raft_weights, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert str(load(raft_weights, "fp32")) == "ptlflow raft_small, torch cpu f32"


def test_a_tiny_picture_has_a_finite_flow(raft):
    [field] = raft.estimate([plain(120, 64, 36)], [plain(120, 64, 36)])
    assert field.shape == (36, 64, 2)
    assert np.isfinite(field).all()


def test_another_models_weights_are_refused_by_name(raft_weights):
    with pytest.raises(
        CourtsideError, match=r"raft_small-ptlflow\.ckpt .* raft checkpoint.*Set flow\."
    ):
        load(raft_weights, model="raft")


def test_an_unknown_model_or_checkpoint_is_refused_with_the_choices():
    with pytest.raises(CourtsideError, match=r"no model `rfat`.* raft_small"):
        load(None, model="rfat")
    with pytest.raises(CourtsideError, match="memfof needs three frames"):
        load(None, model="memfof")
    with pytest.raises(CourtsideError, match=r"no checkpoint `nba` of raft\. It has: chairs"):
        load(None, model="raft", pretrained="nba")
