"""Batches on a GPU, against fp32 on the CPU. `make gpu` runs these, and prints their times."""

import os
import time

import cv2
import numpy as np
import pytest
import torch
from torch import nn

import courtside
from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.devices import torch_device
from courtside.perception import backends
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.features.encoders.c3d import C3D
from courtside.perception.features.encoders.loading import load_encoder
from courtside.perception.features.encoders.p3d import P3D
from courtside.perception.geometry import box_iou
from courtside.perception.hoop.rim_finder import RimFinder
from courtside.perception.hoop.rim_network import RimNetwork
from courtside.perception.inference import runtime
from courtside.perception.pruning.prune import prune
from courtside.settings.clips import ClipSettings
from courtside.settings.models import TrainingSettings
from courtside.settings.perception import FlowSettings, PoseSettings, SegmentSettings
from courtside.settings.section import Compute
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.training.loop import Data, Resume, Trainer
from courtside.weights.catalog import RESNET18, SHIPPED_RIM_FINDER

NAMED = os.environ.get("COURTSIDE_TEST_DEVICE")
DEVICE = NAMED or torch_device("auto").type
pytestmark = pytest.mark.skipif(DEVICE == "cpu" and not NAMED, reason="there is no GPU")


@pytest.fixture(scope="module")
def pictures():
    return list(render(simulate_play(3, fps=10), frames=range(0, 30, 10)))


@pytest.fixture
def timed(record_property):
    def run_both(name, run, on_device, on_cpu):
        record_property("Path", name)
        results = []
        for column, argument in (("Device, s", on_device), ("CPU in fp32, s", on_cpu)):
            start = time.perf_counter()
            results.append(run(argument))
            record_property(column, time.perf_counter() - start)
        return results

    return run_both


@pytest.fixture
def on_both(timed, monkeypatch):
    """Gives what `run(load(compute))` does on the device and on the CPU. Times a second run."""

    def compare(load, run, precision="auto"):
        on_cpu = load(Compute(device="cpu", precision="fp32"))
        # With the CPU as the device, the networks still run in torch and not in OpenVINO.
        monkeypatch.setattr(runtime, "uses_gpu", lambda _name: True)
        on_device = load(Compute(device=DEVICE, precision=precision))
        name = getattr(on_device, "name", str(on_device))
        assert f"torch {DEVICE}" in name
        assert on_device.batch_size > 1 or DEVICE == "cpu"
        for model in (on_device, on_cpu):
            run(model)
        return timed(name, run, on_device, on_cpu)

    return compare


def relative_error(output, exact):
    return np.linalg.norm(np.subtract(output, exact)) / np.linalg.norm(exact)


def assert_same_boxes(on_both, settings, pictures, kinds):
    results = on_both(
        lambda compute: backends.load_detector(settings, compute),
        lambda detector: detector.detect(pictures),
    )
    for detections, exact in zip(*results, strict=True):
        confident = exact.only((exact.scores > 0.5) & np.isin(exact.kinds, kinds))
        assert len(confident.scores) > 2
        assert box_iou(confident.boxes_xyxy, detections.boxes_xyxy).max(1).min() > 0.8


def test_the_court_detector_finds_the_same(on_both, pictures):
    assert_same_boxes(on_both, SegmentSettings(), pictures, list(Kind))


def test_the_rim_finder_finds_the_same(timed, pictures, monkeypatch):
    on_cpu = RimFinder(SHIPPED_RIM_FINDER, Compute(device="cpu", precision="fp32"))
    monkeypatch.setattr(runtime, "uses_gpu", lambda _name: True)
    on_device = RimFinder(SHIPPED_RIM_FINDER, Compute(device=DEVICE))
    found, exact = timed(f"rims, {on_device}", lambda find: find(pictures[0]), on_device, on_cpu)
    assert exact.ring_score[0] > 0
    assert found.rings[0] == pytest.approx(exact.rings[0], abs=0.005)


def test_yolo_finds_the_same(on_both, pictures, test_data):
    weights = test_data.parent / "weights/yolo11n-seg-dequant.pt"
    settings = SegmentSettings(backend="ultralytics", weights=weights)
    assert_same_boxes(on_both, settings, pictures, Kind.PLAYER)


@pytest.mark.parametrize(("precision", "tolerance"), [("auto", 0.05), ("fp32", 1e-4)])
def test_feature_maps_are_the_same(precision, tolerance, on_both, pictures):
    results = on_both(
        lambda compute: backends.load_feature_maps(3, compute),
        lambda maps: maps.each(pictures),
        precision,
    )
    assert relative_error(*results) < tolerance


@pytest.mark.parametrize("encoder", ["resnet18.a1_in1k", "c3d", "p3d"])
def test_clip_features_are_the_same(encoder, on_both, pictures, tmp_path):
    weights = RESNET18.checked()
    if encoder in ("c3d", "p3d"):
        torch.manual_seed(0)
        network = C3D() if encoder == "c3d" else P3D(63)
        torch.save(network.state_dict(), weights := tmp_path / "random.pth")
    results = on_both(
        lambda compute: load_encoder(ClipSettings(encoder=encoder, weights=weights), compute),
        lambda encode: list(encode(pictures, np.array([[0, 2], [1, 3]]))),
    )
    assert relative_error(*results) < 0.05


def test_mmpose_finds_the_same_joints(on_both, tmp_path):
    from fitted_pose import draw_people, fit_rtmpose

    picture, boxes, joints = draw_people()
    people = [(picture, *person) for person in zip(boxes, joints, strict=True)]
    weights = fit_rtmpose(tmp_path / "fitted.pth", people)
    settings = PoseSettings(backend="mmpose", model="rtmpose-t", weights=weights)
    poses, exact = on_both(
        lambda compute: backends.load_pose_estimator(settings, compute),
        lambda estimator: np.vstack(estimator.estimate([picture] * 2, [boxes, boxes[:1]])),
    )
    pixels = np.linalg.norm((poses - exact)[..., :2] * picture.shape[1::-1], axis=-1)
    assert np.percentile(pixels, 80) < 1


def test_learned_flow_finds_the_shift_of_each_pair(on_both, pictures, test_data):
    weights = test_data.parent / "weights/raft_small-ptlflow.ckpt"
    settings, shifts = FlowSettings(backend="ptlflow", weights=weights), [2, -5, 9]
    firsts = [picture[::3, ::3] for picture in pictures]
    seconds = [np.roll(first, shift, 1) for first, shift in zip(firsts, shifts, strict=True)]
    for fields in on_both(
        lambda compute: backends.load_flow_estimator(settings, compute),
        lambda estimator: estimator.estimate(firsts, seconds),
    ):
        np.testing.assert_allclose(np.median(fields, (1, 2)), [[x, 0] for x in shifts], atol=0.3)


class Forecaster(nn.LSTM):
    def forward(self, series):
        return {"error": (super().forward(series)[0] - series / 2).square().mean()}


def test_training_in_mixed_precision_follows_the_same_curve(timed, tmp_path_factory):
    def train(compute):
        torch.manual_seed(0)
        settings = TrainingSettings(epochs=5, batch_size=4, learning_rate=0.02)
        trainer = Trainer(Forecaster(8, 8, batch_first=True), settings, compute)
        resume = Resume(tmp_path_factory.mktemp("training") / "run.pt", "")
        trainer.fit(Data(list(torch.rand(16, 10, 8)), None, torch.stack), resume, seed=0)
        return [epoch["train_loss"] for epoch in trainer.curves]

    losses, exact = timed("training", train, Compute(device=DEVICE), Compute(device="cpu"))
    assert exact[-1] < exact[0] / 2
    np.testing.assert_allclose(losses, exact, rtol=0.1)


def test_pruning_keeps_the_heat_map(timed, pictures, tmp_path):
    cv2.imwrite(str(path := tmp_path / "a.png"), pictures[0][..., ::-1])
    rim = LabelledPicture(
        path, "gym", 16 / 9, np.array([[0.4, 0.2, 0.43, 0.22]]), np.array([Kind.RIM])
    )

    def heat(weights):
        return RimNetwork(CourtWeights.read(weights))(torch.from_numpy(pictures[0][None, :528]))[0]

    def pruned(device):
        prune(SHIPPED_RIM_FINDER, [rim], tmp_path / "a.safetensors", 0.9, 6, 4, 1, device, 0)
        return heat(tmp_path / "a.safetensors").detach()

    for result in timed("pruning, with its set-up", pruned, DEVICE, "cpu"):
        assert 0 < relative_error(result.numpy(), heat(SHIPPED_RIM_FINDER).detach().numpy()) < 0.4


@pytest.mark.parametrize("precision", ["fp32", "half"])
def test_a_real_clip_gives_the_same_plays(precision, timed, test_data):
    def narrate(compute):
        video = test_data / "plays/videos/play_36.mp4"
        captions = courtside.narrate(video, threads=1, **compute)
        return [(e.action, e.outcome, e.team) for e in captions.events]

    on_device, on_cpu = (
        {"device": DEVICE, "precision": precision},
        {"device": "cpu", "precision": "fp32"},
    )
    plays, exact = timed(
        f"a clip to captions, {precision}, with loading", narrate, on_device, on_cpu
    )
    assert plays == exact != []
