import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from footage import texture
from safetensors.torch import load_file
from typer.testing import CliRunner

from courtside.cache.labels import Kind
from courtside.cli import app
from courtside.corpus.boxes import read_boxes
from courtside.errors import CourtsideError
from courtside.perception.detector.ball_places import PATCH, cut_patches, read_places
from courtside.perception.detector.grid import KINDS, STRIDE
from courtside.perception.detector.network import CourtNetwork
from courtside.perception.detector.scoring import coco_map, score_ball_path, score_boxes
from courtside.perception.detector.training import (
    augment,
    ball_tiles,
    fit_ball,
    fit_boxes,
    fit_map,
    sampler,
    stills,
)
from courtside.perception.detector.training.augment import Crop, add_scoreboard
from courtside.perception.detector.training.ball_tiles import Place, TileSampler
from courtside.perception.detector.training.crowding import CutOut, cut_out_people, paste_person
from courtside.perception.detector.training.fit import fit_detector
from courtside.perception.detector.training.fit_ball import spotter_targets
from courtside.perception.detector.training.stills import Still, simulated_still
from courtside.perception.detector.weights import CourtWeights, Part
from courtside.perception.geometry import box_iou
from courtside.perception.interfaces import Boxes
from courtside.perception.pruning.groups import channel_groups
from courtside.perception.pruning.subjects import SUBJECTS
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.training import loop
from courtside.weights.catalog import SHIPPED_COURT_HEAD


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


@pytest.mark.parametrize("close_height", [1, 0], ids=["wide views", "close photos"])
def test_augmented_boxes_stay_on_their_objects(pictures, monkeypatch, close_height):
    monkeypatch.setattr(sampler, "CLOSE_HEIGHT", close_height)
    monkeypatch.setattr(sampler, "add_scoreboard", lambda *_: None)
    crops, checked = sampler.CropSampler(pictures, []), 0
    for seed in range(20):
        crop = crops.sample(np.random.default_rng(seed))
        for x0, y0, x1, y1 in crop.boxes_xyxy[crop.kinds == Kind.PLAYER].astype(int):
            edge = crop.pixels[y1 - (y1 - y0) // 5 : y1, x0:x1]
            assert (edge.mean(-1) > 100).mean() > 0.7
            checked += 1
    assert checked > 5


def test_only_a_whole_person_who_stands_alone_is_cut_out(pictures):
    def oval(pixels, box):
        middle, sides = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
        blank = np.zeros(pixels.shape[:2], np.uint8)
        return cv2.ellipse(blank, (middle.tolist(), (0.9 * sides).tolist(), 0), 1, cv2.FILLED) > 0

    [picture] = pictures
    [person] = cut_out_people(picture, oval)
    assert person.rgba[person.rgba[..., 3] > 0, :3].mean() == pytest.approx(230, abs=1)
    assert not list(cut_out_people(picture, whole_box))
    player = picture.boxes_xyxy[0]
    for boxes in ([player, player + 0.02], [player - [player[0], 0] * 2]):
        other = replace(picture, boxes_xyxy=np.array(boxes), kinds=np.ones(len(boxes), int))
        assert not list(cut_out_people(other, oval))


def test_a_pasted_person_is_labelled_where_they_are_and_hides_no_rim():
    rgba, overlaps = np.full((50, 20, 4), 255, np.uint8), []
    boxes = np.array([[60, 40, 100, 140], [110, 60, 130, 68.0]])
    for seed in range(40):
        crop = Crop(np.zeros((170, 200, 3), np.uint8), boxes, np.array([Kind.PLAYER, Kind.RIM]))
        paste_person(crop, CutOut(rgba, Kind.REFEREE), np.random.default_rng(seed))
        left, top, width, height = cv2.boundingRect(crop.pixels[..., 0].copy())
        pasted = crop.boxes_xyxy[crop.kinds == Kind.REFEREE]
        assert pasted.tolist() == ([[left, top, left + width, top + height]] if width else [])
        overlaps += box_iou(pasted, boxes).tolist()
    with_player, with_rim = np.max(overlaps, 0)
    assert 0.2 < with_player < 0.6
    assert with_rim == 0


def test_a_scoreboard_takes_the_labels_of_what_it_hides_and_no_others():
    x, y = np.mgrid[0:500:20, 0:380:20].reshape(2, -1)
    for seed in range(5):
        pixels, dots = np.full((384, 512, 3), 77, np.uint8), np.column_stack([x, y, x + 1, y + 1])
        crop = Crop(pixels, dots, np.arange(len(x)))
        add_scoreboard(crop, np.random.default_rng(seed))
        painted, kept = (pixels[y, x] != 77).any(1), np.isin(np.arange(len(x)), crop.kinds)
        assert painted[~kept].all()
        # A long number may stick out of its panel.
        assert kept[painted].mean() < 0.2


def test_overlap_is_the_same_for_boxes_that_are_stored_by_columns():
    boxes = np.array([[0, 0, 0.5], [0, 0, 0.5], [1, 0.5, 1], [1, 1, 1]]).T
    assert box_iou(boxes, boxes).tolist() == [[1, 0.5, 0.25], [0.5, 1, 0], [0.25, 0, 1]]


def test_box_scores_on_a_case_worked_out_by_hand(pictures):
    player, ball = pictures[0].boxes_xyxy
    boxes = np.array([player, player + 0.3, ball + 0.3, ball])
    kinds = np.array([Kind.PLAYER, Kind.PLAYER, Kind.BALL, Kind.BALL])
    predicted = [Boxes(boxes, kinds, np.array([0.9, 0.9, wrong, 0.5])) for wrong in (0.1, 0.6)]
    scores = score_boxes(pictures * 2, predicted, threshold=0.3)
    assert (scores["player_f1"], scores["ball_found"], scores["rim_found"]) == (0.667, 0.5, None)


def test_coco_map_on_a_case_worked_out_by_hand(pictures):
    player, ball = pictures[0].boxes_xyxy
    # The player's IoU is 0.72, which passes five of COCO's ten thresholds.
    short = player - [0, 0, 0, 0.28 * (player[3] - player[1])]
    kinds = np.array([Kind.PLAYER, Kind.BALL, Kind.BALL, Kind.REFEREE])
    # The ball is found after a false one, at a precision of a half. No referee is labelled.
    boxes = Boxes(np.array([short, ball + 0.3, ball, player]), kinds, np.array([0.9, 0.8, 0.7, 1]))
    assert coco_map(pictures, [boxes]) == {"coco_map": 0.5, "coco_map_50": 0.75}
    assert coco_map(pictures, [boxes.only(kinds == Kind.RIM)])["coco_map"] == 0


def test_the_paths_score_counts_a_missing_and_a_wrong_ball_apart(pictures):
    path = np.array([[0.1125, 0.225], [0.1125, 0.3], [np.nan, np.nan], [0.12, 0.225]])
    scores = score_ball_path(pictures * 4, path)
    assert (scores["ball_recall"], scores["ball_precision"]) == (0.5, 0.667)


def test_a_balls_tile_reads_back_as_the_place_of_the_ball():
    pixels = np.zeros((200, 300, 3), np.uint8)
    pixels[90:110, 140:160] = 255
    still = Still(pixels, np.array([[140, 90, 160, 110.0]]), np.array([Kind.BALL]), "")
    tiles = TileSampler([still], [], 64, jitter=16)
    for seed in range(8):
        tile, _ = tiles._cut(Place(0, np.array([150, 100.0])), np.random.default_rng(seed))
        targets = spotter_targets(tile)
        [centre], [diameter], _ = places = read_places(targets[0], targets[1:], 1)
        rows, columns = np.nonzero(tile.pixels[..., 0] > 127)
        np.testing.assert_allclose(centre, [columns.mean() + 0.5, rows.mean() + 0.5], atol=0.6)
        assert diameter == pytest.approx(np.sqrt(len(rows)), rel=0.12)
        patch = cut_patches(tile.pixels, places, 1)[..., 0] > 127
        np.testing.assert_allclose(np.argwhere(patch).mean(0) + 0.5, PATCH / 2, atol=1)


@pytest.fixture
def small_steps(monkeypatch):
    for module, values in {
        augment: {"CROP_WIDTH": 128, "CROP_HEIGHT": 96, "NOMINAL_WIDTH": 240},
        sampler: {"CROP_WIDTH": 128, "CROP_HEIGHT": 96, "NOMINAL_WIDTH": 240},
        stills: {"NOMINAL_WIDTH": 240},
        ball_tiles: {"DRAWN_BALLS": 2},
        fit_boxes: {"GRID": (96 // STRIDE, 128 // STRIDE), "BATCH": 1, "NEW_CROPS_PER_STEP": 1},
        fit_ball: {"REAL": 1, "PASTED": 1, "DECOYS": 2},
        fit_map: {"WIDTH": 192, "HEIGHT": 128, "Silhouettes": lambda: whole_box},
    }.items():
        for name, value in values.items():
            monkeypatch.setattr(module, name, value)


def whole_box(pixels, _box):
    """Stands in for BlazePose, whose silhouettes have their own test."""
    return np.ones(pixels.shape[:2], bool)


@pytest.mark.usefixtures("small_steps")
def test_an_interrupted_fit_ends_with_the_same_detector(pictures, tmp_path, monkeypatch):
    monkeypatch.setitem(loop.SAVE_EVERY, "step", 2)

    def fit(name):
        output = tmp_path / f"{name}.safetensors"
        steps = dict.fromkeys(Part, 3)
        fit_detector(pictures, steps, SHIPPED_COURT_HEAD, output, "cpu", 0, 1, 1, further=False)
        return load_file(output)

    whole, clip, calls = fit("whole"), torch.nn.utils.clip_grad_norm_, []

    def stopping(*arguments):
        calls.append(1)
        # In the last step of both stages of the boxes, and in that of the ball's judge.
        if len(calls) in (3, 7, 20):
            raise KeyboardInterrupt
        return clip(*arguments)

    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", stopping)
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            fit("parts")
    torch.testing.assert_close(fit("parts"), whole, atol=0, rtol=0)
    assert len(calls) == 21
    shipped = load_file(SHIPPED_COURT_HEAD)
    assert not any(torch.equal(whole[name], shipped[name]) for name in whole if "weight" in name)


@pytest.mark.usefixtures("small_steps")
@pytest.mark.parametrize("further", [True, False])
def test_a_pruned_base_stays_pruned_only_if_it_is_trained_further(pictures, tmp_path, further):
    base, subject = CourtWeights.read(SHIPPED_COURT_HEAD), SUBJECTS["boxes"]
    network = CourtNetwork(base)
    for group in channel_groups(network.backbone, subject.readers(network)):
        group.keep(torch.arange(16))
    base.put({"resnet": network.backbone.resnet} | subject.heads(network))
    base.write(pruned := tmp_path / "pruned.safetensors")

    output, steps = tmp_path / "trained.safetensors", {Part.BOXES: 2, Part.MAP: 1}
    fit_detector(pictures, steps, pruned, output, "cpu", 0, 1, 1, further=further)
    trained = CourtNetwork(CourtWeights.read(output)).backbone
    assert trained.channels == ([16] * 4 if further else [64, 128, 256, 512])
    weight = "layer2.0.conv1.weight"
    assert not torch.equal(
        trained.resnet.state_dict()[weight], base.state("resnet")[weight].float()
    )


@pytest.mark.usefixtures("small_steps")
def test_a_part_is_trained_further_and_checked_on_a_simulated_sequence(tmp_path):
    play, images, labels = simulate_play(4, fps=10), [], []
    frames = [0, 1, 2, 4, 7]
    for frame, picture in zip(frames, render(play, frames=frames), strict=True):
        cv2.imwrite(str(tmp_path / f"{frame}.png"), picture[..., ::-1])
        size = {"width": 960, "height": 540, "group": "gym", "sequence": 1, "frame": frame}
        images.append({"id": frame, "file_name": f"{frame}.png", **size})
        still = simulated_still(play, frame)
        for box, kind in zip(still.boxes_xyxy, still.kinds, strict=True):
            if (box[:2] < [940, 520]).all() and (box[2:] > 20).all():
                bbox = [*box[:2], *(box[2:] - box[:2])]
                labels.append({"image_id": frame, "category_id": int(kind), "bbox": bbox})
    names = [{"id": int(kind), "name": Kind(kind).name} for kind in KINDS]
    boxes, head = tmp_path / "boxes.json", tmp_path / "gym.safetensors"
    boxes.write_text(
        json.dumps({"categories": names, "images": images[::-1], "annotations": labels})
    )

    result = CliRunner().invoke(app, ["check-detector", str(boxes), "--fps", "10"])
    scores = json.loads(result.stdout)
    assert scores["player_f1"] > 0.8
    assert scores["coco_map_50"] > 0.6
    assert scores["path"]["ball_recall"] >= 0.8
    assert scores["parts_trained_on_these_groups"] == []

    arguments = ["train-detector", str(boxes), "--part", "map", "--steps", "1", "-o", str(head)]
    assert CliRunner().invoke(app, [*arguments, "--further"]).exit_code == 0
    before, after = CourtWeights.read(SHIPPED_COURT_HEAD), CourtWeights.read(head)
    changed = {n for n, value in before.tensors.items() if (value != after.tensors[n]).any()}
    assert {name.split(".")[0] for name in changed} == {"map"}
    moved = after.tensors["map.classes.weight"] - before.tensors["map.classes.weight"]
    assert np.abs(moved).max() < 0.01
    assert set(after.training["map"]["groups"]) == {"gym", *before.training["map"]["groups"]}
    assert after.training["ball"] == before.training["ball"]

    assert CliRunner().invoke(app, [*arguments, "--keep", "0.5"]).exit_code != 0
    assert CliRunner().invoke(app, [*arguments, "--further", "--keep", "0.75"]).exit_code == 0
    biases = [w.tensors["map.classes.bias"] for w in (before, after, CourtWeights.read(head))]
    assert (biases[1] != biases[0]).all()
    assert biases[2] - biases[0] == pytest.approx(0.25 * (biases[1] - biases[0]), rel=0.05)


def test_a_file_that_is_no_head_is_named(tmp_path):
    (tmp_path / "text.safetensors").write_text("weights")
    with pytest.raises(CourtsideError, match=r"text\.safetensors is not a court detector head"):
        CourtWeights.read(tmp_path / "text.safetensors")
    weights = CourtWeights.read(SHIPPED_COURT_HEAD)
    del weights.tensors["boxes.heat.bias"]
    with pytest.raises(CourtsideError, match=r"court\.safetensors .*`boxes` does not fit"):
        CourtNetwork(weights)


@pytest.mark.usefixtures("small_steps")
def test_the_paper_recipe_has_the_schedule_of_section_3_5(pictures, tmp_path, monkeypatch):
    steps, step, batches, forward = [], loop.Trainer._step, [], fit_map.Segmenter.forward

    def recording(trainer, loss):
        [group] = trainer.optimizer.param_groups
        spread = trainer.model.spread.state_dict().values()
        deviation = torch.cat([w.flatten() for w in spread if w.dim() == 4]).std().item()
        steps.append((type(trainer.optimizer), dict(group), deviation))
        step(trainer, loss)

    def counting(segmenter, inputs):
        batches.append(len(inputs.cells))
        return forward(segmenter, inputs)

    monkeypatch.setattr(loop.Trainer, "_step", recording)
    monkeypatch.setattr(fit_map.Segmenter, "forward", counting)
    arguments = [pictures[0]] * 9, {Part.MAP: 4}, SHIPPED_COURT_HEAD, tmp_path / "a.safetensors"
    fit_detector(*arguments, "cpu", 0, 1, 1, further=False, paper=True)
    assert [group["lr"] for _, group, _ in steps] == pytest.approx([0.0016, 0.0012, 0.0008, 0.0004])
    kind, group, deviation = steps[0]
    assert (kind, group["momentum"], group["weight_decay"]) == (torch.optim.SGD, 0.9, 0.0005)
    assert deviation == pytest.approx(0.05, rel=0.02)
    assert (batches, fit_map.paper_steps(9)) == ([8, 1, 8, 1], 200)
    assert CourtWeights.read(arguments[-1]).training["map"]["recipe"] == "paper"
    with pytest.raises(CourtsideError, match="trains the map afresh"):
        fit_detector(*arguments, "cpu", 0, 1, 1, further=True, paper=True)
