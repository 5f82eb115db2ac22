from argparse import Namespace

import numpy as np
import pytest
import torch
from meta_gpu import META, MetaGpu

from courtside.errors import CourtsideError
from courtside.perception.backends import load_pose_estimator
from courtside.perception.inference.checkpoints import Checkpoint
from courtside.perception.pose.mmpose_zoo import config_file
from courtside.perception.pose.top_down import build_model
from courtside.settings.perception import PoseSettings
from courtside.settings.section import Compute

CPU = Compute(device="cpu")


def load(weights, compute=CPU, **settings):
    settings = PoseSettings(backend="mmpose", weights=weights, **{"model": "rtmpose-t"} | settings)
    return load_pose_estimator(settings, compute)


@pytest.fixture(scope="module")
def rtmpose(rtmpose_weights):
    return load(rtmpose_weights)


def test_joints_come_back_where_they_were_learnt(rtmpose, drawn_people):
    picture, boxes, true = drawn_people
    [joints] = rtmpose.estimate([picture], [boxes])
    off = (joints[..., :2] - true) * picture.shape[1::-1]
    assert np.percentile(np.linalg.norm(off, axis=-1), 80) < 2.5
    assert np.abs(np.median(off, (0, 1))).max() < 0.3
    assert ((joints[..., 2] > 0.3) & (joints[..., 2] <= 1)).all()


def test_each_picture_of_a_batch_gets_its_people(rtmpose, drawn_people):
    picture, boxes, _ = drawn_people
    pictures, each = [picture, picture, picture[::-1]], [boxes[:2], boxes[:0], boxes[2:]]
    together = rtmpose.estimate(pictures, each)
    assert [joints.shape for joints in together] == [(2, 17, 3), (0, 17, 3), (1, 17, 3)]
    for picture, boxes, joints in zip(pictures, each, together, strict=True):
        np.testing.assert_allclose(rtmpose.estimate([picture], [boxes])[0], joints, atol=1e-3)


def test_on_a_gpu_all_the_people_of_a_batch_go_through_at_once(rtmpose_weights, drawn_people):
    picture, boxes, _ = drawn_people
    with MetaGpu() as gpu:
        estimator = load(rtmpose_weights, META)
        joints = estimator.estimate([picture] * 2, [boxes[:2], boxes])
    assert [people.shape for people in joints] == [(2, 17, 3), (3, 17, 3)]
    assert gpu.convolutions[-1] == ("meta", torch.float32, 5)
    assert estimator.batch_size == 8


def test_a_heat_map_model_runs_from_a_config_file_and_a_training_checkpoint(tmp_path, drawn_people):
    config = tmp_path / "mine.py"
    config.write_text(
        f"_base_ = [{str(config_file('td-hm_mobilenetv2_8xb64-210e_coco-256x192'))!r}]"
    )
    model, _ = build_model(config)
    from mmengine import MessageHub

    log = MessageHub("training")
    log.update_scalar("loss", 0.5)
    notes = {"message_hub": log.state_dict(), "options": Namespace(epochs=2)}
    torch.save({"state_dict": model.state_dict()} | notes, tmp_path / "a.pth")
    picture, boxes, _ = drawn_people
    [joints] = load(tmp_path / "a.pth", config=config).estimate([picture], [boxes[:1]])
    assert joints.shape == (1, 17, 3)


def test_weights_of_another_size_or_with_a_layer_missing_are_refused(rtmpose_weights, tmp_path):
    with pytest.raises(
        CourtsideError, match=r"fitted\.pth .* rtmpose-s.*sizes differ.*pose\.model"
    ):
        load(rtmpose_weights, model="rtmpose-s")
    tensors = Checkpoint(rtmpose_weights, "", "").read()
    del tensors["head.cls_x.weight"]
    torch.save({"state_dict": tensors}, tmp_path / "part.pth")
    with pytest.raises(CourtsideError, match=r"part\.pth .*layers or their sizes differ"):
        load(tmp_path / "part.pth")


def test_a_model_that_cannot_give_each_players_joints_is_refused(rtmpose_weights):
    with pytest.raises(CourtsideError, match="Did you mean `rtmpose-s`"):
        load(rtmpose_weights, model="rtmpose_s")
    with pytest.raises(CourtsideError, match="its model is a BottomupPoseEstimator"):
        load(rtmpose_weights, model="ae_hrnet-w32_8xb24-300e_coco-512x512")
