"""Batches in mixed precision on a GPU, against single pictures in fp32 on the CPU."""

import numpy as np
import pytest
import torch

from courtside.cache.labels import Kind
from courtside.perception.backends import load_detector, load_feature_maps, load_flow_estimator
from courtside.perception.geometry import box_iou
from courtside.settings.perception import FlowSettings, SegmentSettings
from courtside.settings.section import Compute
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

GPU, CPU = Compute(device="cuda"), Compute(device="cpu", precision="fp32")


@pytest.fixture(scope="module")
def pictures():
    return list(render(simulate_play(3, fps=10), frames=range(0, 30, 10)))


def assert_same_boxes(settings, pictures, kinds):
    quick, exact = (load_detector(settings, compute) for compute in (GPU, CPU))
    assert "cuda" in str(quick)
    assert quick.batch_size > 1
    for found, picture in zip(quick.detect(pictures), pictures, strict=True):
        [expected] = exact.detect([picture])
        sure = expected.only((expected.scores > 0.5) & np.isin(expected.kinds, kinds))
        assert len(sure.scores) > 2
        assert box_iou(sure.boxes_xyxy, found.boxes_xyxy).max(1).min() > 0.8


def test_the_court_detector_finds_the_same(pictures):
    assert_same_boxes(SegmentSettings(), pictures, list(Kind))


def test_yolo_finds_the_same(pictures, test_data):
    weights = test_data.parent / "weights/yolo11n-seg-dequant.pt"
    assert_same_boxes(
        SegmentSettings(backend="ultralytics", weights=weights), pictures, Kind.PLAYER
    )


def test_feature_maps_are_the_same(pictures):
    found, exact = (np.array(load_feature_maps(3, own).each(pictures)) for own in (GPU, CPU))
    assert np.linalg.norm(found - exact) < 0.05 * np.linalg.norm(exact)


def test_learned_flow_finds_each_pairs_own_shift(pictures, test_data):
    weights = test_data.parent / "weights/raft_small-ptlflow.ckpt"
    estimator = load_flow_estimator(FlowSettings(backend="ptlflow", weights=weights), GPU)
    shifts = [2, -5, 9]
    moved = [np.roll(picture, shift, 1) for picture, shift in zip(pictures, shifts, strict=True)]
    found = np.median(estimator.estimate(pictures, moved), (1, 2))
    np.testing.assert_allclose(found, [[shift, 0] for shift in shifts], atol=0.3)
