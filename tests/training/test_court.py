import json

import cv2
import numpy as np
import pytest
import torch
from footage import texture
from safetensors.torch import load_file

from courtside.cache.labels import Kind
from courtside.corpus.boxes import read_boxes
from courtside.metrics.boxes import score_boxes
from courtside.perception.court.detector import read_grid
from courtside.perception.court.grid import STRIDE, TYPICAL_SIZE
from courtside.perception.interfaces import Boxes
from courtside.training.court import fit
from courtside.training.court.augment import CropSampler
from courtside.training.court.loss import Targets, head_loss, make_targets

BOXES = np.array([[20, 30, 70, 150], [120, 20, 165, 140], [38, 83, 52, 97], [200, 10, 230, 22.0]])
KINDS = np.array([Kind.PLAYER, Kind.REFEREE, Kind.BALL, Kind.RIM])


def perfect_offsets(targets):
    y, x = np.mgrid[:20, :32] + 0.5
    boxes = targets.boxes_xyxy.numpy()
    shift = (boxes[..., :2] + boxes[..., 2:]) / 2 / STRIDE - np.dstack([x, y])
    size = (boxes[..., 2:] - boxes[..., :2]).clip(1) / np.array(TYPICAL_SIZE)[:, None, None]
    return np.concatenate([shift, np.log(size)], -1).transpose(0, 3, 1, 2).reshape(12, 20, 32)


def test_the_detector_reads_back_what_training_asks_for_even_a_ball_on_a_players_centre():
    targets = make_targets(BOXES, KINDS, 20, 32)
    offsets = perfect_offsets(targets)
    found = read_grid(targets.heat.numpy(), offsets, 0.3)
    order = found.kinds.argsort()
    assert found.kinds[order].tolist() == KINDS.tolist()
    np.testing.assert_allclose(found.boxes_xyxy[order], BOXES, atol=1e-3)

    batch = Targets(*(part[None] for part in targets))
    logits, offsets = (batch.heat == 1) * 40.0 - 20, torch.tensor(offsets)[None]
    assert head_loss(logits, offsets, batch) < 1e-4
    assert head_loss(logits, offsets + 0.5, batch) > 1


@pytest.fixture
def pictures(tmp_path):
    picture = texture(0, 480, 480) // 8
    picture[200:320, 220:260] = 230
    cv2.imwrite(str(tmp_path / "a.png"), picture)
    coco = {
        "categories": [
            {"id": 7, "name": "Player"},
            {"id": 8, "name": "coach"},
            {"id": 9, "name": "ball"},
        ],
        "images": [{"id": 1, "file_name": "a.png", "width": 480, "height": 480}],
        "annotations": [
            {"image_id": 1, "category_id": category, "bbox": box}
            for category, box in [
                (7, [220, 200, 40, 120]),
                (8, [0, 0, 9, 9]),
                (9, [48, 96, 12, 24]),
            ]
        ],
    }
    (tmp_path / "boxes.json").write_text(json.dumps(coco))
    return read_boxes([tmp_path / "boxes.json"], square_aspect=2)


def test_augmented_boxes_stay_on_their_objects(pictures):
    sampler, checked = CropSampler(pictures), 0
    for seed in range(20):
        crop = sampler.sample(np.random.default_rng(seed))
        for x0, y0, x1, y1 in crop.boxes_xyxy[crop.kinds == Kind.PLAYER].astype(int):
            edge = crop.pixels[y1 - (y1 - y0) // 5 : y1, x0:x1]
            assert (edge.mean(-1) > 100).mean() > 0.7
            checked += 1
    assert checked > 5


def test_box_scores_on_a_case_worked_out_by_hand(pictures):
    player, ball = pictures[0].boxes_xyxy
    boxes = np.array([player, player + 0.3, ball + 0.3, ball])
    kinds = np.array([Kind.PLAYER, Kind.PLAYER, Kind.BALL, Kind.BALL])
    found = [Boxes(boxes, kinds, np.array([0.9, 0.9, wrong, 0.5])) for wrong in (0.1, 0.6)]
    scores = score_boxes(pictures * 2, found, threshold=0.3)
    assert (scores["player_f1"], scores["ball_found"], scores["rim_found"]) == (0.667, 0.5, None)


def test_an_interrupted_fit_ends_with_the_same_head(pictures, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "SAVE_EVERY", 2)
    monkeypatch.setattr(fit, "BATCH", 2)
    options = {"steps": 3, "device": "cpu", "seed": 0}
    fit.fit_head(pictures, tmp_path / "whole.safetensors", **options)
    calls = []

    def stopping_once(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return head_loss(*arguments)

    monkeypatch.setattr(fit, "head_loss", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        fit.fit_head(pictures, tmp_path / "parts.safetensors", **options)
    fit.fit_head(pictures, tmp_path / "parts.safetensors", **options)
    assert len(calls) == 4
    whole, parts = (load_file(tmp_path / f"{name}.safetensors") for name in ("whole", "parts"))
    torch.testing.assert_close(parts, whole, atol=0, rtol=0)
