"""An RTMPose checkpoint whose head has learnt a few people by heart, over a random backbone.

It stands in for a published one. It tests loading and coordinates, and says nothing of accuracy.
"""

import cv2
import numpy as np
import torch
from torch.nn.functional import cross_entropy

from courtside.perception.pose.mmpose_zoo import config_file
from courtside.perception.pose.top_down import build_model
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render

CROP = np.array([192, 256])
MEAN, STD = [123.675, 116.28, 103.53], [58.395, 57.12, 57.375]


def draw_people():
    """A picture, and the boxes and joints of three players who are wholly in it."""
    play = simulate_play(3, fps=10)
    [picture] = render(play, frames=[0])
    inside = ((play.boxes_xyxy[0] > 0) & (play.boxes_xyxy[0] < 1)).all(1)
    return picture, play.boxes_xyxy[0, inside][:3], play.joints[0, inside][:3]


def fit_rtmpose(path, people, steps=60):
    """`people` holds each one's RGB picture, xyxy box and (17, 2) joints, in fractions."""
    torch.manual_seed(0)
    model, _ = build_model(config_file("rtmpose-t"))
    crops, joints = map(np.stack, zip(*(_crop(*person) for person in people), strict=True))
    # The config averages over each crop and its mirror image, so both are learnt.
    mirrored = joints[:, model.dataset_meta["flip_indices"]] * [-1, 1] + [CROP[0] - 0.5, 0]
    crops = (np.concatenate([crops, crops[:, :, ::-1]]) - MEAN) / STD
    inputs = torch.tensor(crops, dtype=torch.float32).permute(0, 3, 1, 2)
    bins = torch.tensor(2 * np.concatenate([joints, mirrored]), dtype=torch.float32)

    with torch.no_grad():
        # Without statistics of its own, a random backbone's features fade to nothing.
        for layer in model.backbone.modules():
            layer.momentum = 1.0
        model.train()
        model.backbone(inputs)
        model.eval()
        features = model.backbone(inputs)
    optimiser = torch.optim.Adam(model.head.parameters(), 1e-3)
    for _ in range(steps):
        loss = 0
        for axis, scores in enumerate(model.head(features)):
            distances = torch.arange(scores.shape[-1]) - bins[..., axis, None]
            peaks = torch.exp(-(distances**2) / 200)
            loss = loss + cross_entropy(
                10 * scores.flatten(0, 1), (10 * peaks).flatten(0, 1).softmax(1)
            )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    # As OpenMMLab publishes them: in torch's old format, with NumPy arrays beside the tensors.
    checkpoint = {"meta": {"dataset_meta": model.dataset_meta}, "state_dict": model.state_dict()}
    torch.save(checkpoint, path, _use_new_zipfile_serialization=False)
    return path


def _crop(picture, box, joints):
    size = np.array(picture.shape[1::-1])
    low, high = box[:2] * size - 0.5, box[2:] * size - 0.5
    scale = (CROP / (1.25 * (high - low))).min()
    shift = CROP / 2 - scale * (low + high) / 2
    crop = cv2.warpAffine(picture, np.column_stack([np.eye(2) * scale, shift]), CROP.tolist())
    return crop, (joints * size - 0.5) * scale + shift
