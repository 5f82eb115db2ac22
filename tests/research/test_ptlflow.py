import numpy as np
import ptlflow
import pytest
import torch
from footage import plain, texture
from ptlflow.utils.io_adapter import IOAdapter

from courtside.errors import CourtsideError
from courtside.perception.backends import load_flow_estimator
from courtside.settings.perception import FlowSettings
from courtside.settings.section import Compute


def load(weights, precision="auto", **settings):
    settings = FlowSettings(backend="ptlflow", weights=weights, **settings)
    return load_flow_estimator(settings, Compute(precision=precision))


def test_each_pair_of_a_batch_gets_its_own_shift(raft_weights):
    # The size is no multiple of the model's stride.
    scene, shifts = texture(0, 240, 180), [(5, -3), (-2, 6)]
    first = scene[20:153, 20:191]
    seconds = [scene[20 - y : 153 - y, 20 - x : 191 - x] for x, y in shifts]
    for field, shift in zip(load(raft_weights).estimate([first] * 2, seconds), shifts, strict=True):
        assert field.shape == (133, 171, 2)
        assert np.median(np.linalg.norm(field - shift, axis=-1)) < 0.5


def test_another_model_gives_what_ptlflows_own_adapter_does(tmp_path):
    model = ptlflow.get_model("rapidflow_it1").eval()
    torch.save({"state_dict": model.state_dict()}, tmp_path / "untrained.ckpt")
    first, second = texture(0, 192, 128), texture(1, 192, 128)
    estimator = load(tmp_path / "untrained.ckpt", "fp32", model="rapidflow_it1")
    [found] = estimator.estimate([first], [second])
    bgr = [picture[..., ::-1].copy() for picture in (first, second)]
    expected = model(IOAdapter(model.output_stride, (128, 192)).prepare_inputs(bgr))["flows"]
    np.testing.assert_allclose(found, expected[0, 0].detach().permute(1, 2, 0), atol=1e-4)


def test_a_tiny_picture_has_a_finite_flow(raft_weights):
    [field] = load(raft_weights).estimate([plain(120, 64, 36)], [plain(120, 64, 36)])
    assert field.shape == (36, 64, 2)
    assert np.isfinite(field).all()


def test_another_models_weights_are_refused_by_name(raft_weights):
    with pytest.raises(CourtsideError, match=r"raft_small-ptlflow\.ckpt .* of raft\. Set flow\."):
        load(raft_weights, model="raft")


def test_an_unknown_model_or_checkpoint_is_refused_with_the_choices():
    with pytest.raises(CourtsideError, match=r"no model `rfat`.* raft_small"):
        load(None, model="rfat")
    with pytest.raises(CourtsideError, match="memfof needs three frames"):
        load(None, model="memfof")
    with pytest.raises(CourtsideError, match=r"no checkpoint `nba` of raft\. It has: chairs"):
        load(None, model="raft", pretrained="nba")
