import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from footage import plain, texture

from courtside.cache.labels import Kind, MapClass
from courtside.corpus.boxes import read_boxes
from courtside.errors import CourtsideError
from courtside.perception.backends import load_detector
from courtside.perception.geometry import box_iou, box_means, look_up
from courtside.perception.interfaces import Boxes
from courtside.perception.research.instance_map import map_from_masks
from courtside.perception.research.spectators import on_court
from courtside.perception.research.yolo import map_classes
from courtside.settings.perception import SegmentSettings
from courtside.settings.section import Compute


def load(weights, **settings):
    settings = SegmentSettings(backend="ultralytics", weights=weights, **settings)
    return load_detector(settings, Compute())


@pytest.fixture(scope="module")
def labelled(test_data):
    return read_boxes(list(test_data.glob("boxes/arenas/*.json")))[::40]


def test_dropping_spectators_keeps_the_people_on_the_court(yolo_weights, labelled):
    def right_and_wrong(detector):
        right = []
        for picture in labelled:
            [found] = detector.detect([picture.read()])
            true = picture.boxes_xyxy[picture.kinds <= Kind.REFEREE]
            right += list(box_iou(found.boxes_xyxy[found.kinds == Kind.PLAYER], true).max(1) > 0.5)
        return sum(right), len(right) - sum(right)

    all_right, all_wrong = right_and_wrong(load(yolo_weights, drop_spectators=False))
    right, wrong = right_and_wrong(load(yolo_weights))
    assert right > 0.8 * all_right > 3 * len(labelled)
    assert wrong < 0.5 * all_wrong


def test_a_batch_gives_what_single_pictures_do_under_a_class_map(yolo_weights, labelled, tmp_path):
    # Left to itself, ultralytics drops the apostrophe and seeks the file online.
    weights = Path(shutil.copyfile(yolo_weights, tmp_path / "coach's yolo.weights"))
    detector, picture = load(weights, size=500, classes={"Person": "player"}), labelled[0].read()
    pictures = [picture, np.zeros_like(picture), picture[:, ::-1]]
    together = detector.detect(pictures)
    assert [set(found.kinds) for found in together] == [{Kind.PLAYER}, set(), {Kind.PLAYER}]
    for picture, found in zip(pictures, together, strict=True):
        [alone] = detector.detect([picture])
        np.testing.assert_allclose(alone.boxes_xyxy, found.boxes_xyxy, atol=1e-4)
        assert (np.diff(found.scores) <= 0).all()
    assert torch.get_num_threads() == 1
    # A person fills part of their box, which a mask in the wrong place would not.
    filled = 1 - box_means(found.class_map, found.boxes_xyxy)[:, MapClass.BACKGROUND]
    assert ((filled > 0.3) & (filled < 0.95)).all()


def test_masks_become_a_map_of_two_teams_and_the_ball():
    picture, masks = plain(128, 500, 250), np.zeros((5, 250, 500), bool)
    boxes = np.array([[0.05 + 0.2 * n, 0.2, 0.15 + 0.2 * n, 0.8] for n in range(5)])
    for n, kit in enumerate([(250, 250, 250), (0, 0, 90), (240, 240, 240), 0, (230, 110, 0)]):
        masks[n, 50:200, 100 * n + 35 : 100 * n + 65] = True
        picture[masks[n]] = kit
    kinds = np.array([Kind.PLAYER] * 3 + [Kind.REFEREE, Kind.BALL])
    chance = map_from_masks(picture, Boxes(boxes, kinds, np.full(5, 0.9)), masks)
    middles, beside = (np.c_[x + 0.2 * np.arange(5), np.full(5, 0.5)] for x in (0.1, 0.055))
    assert look_up(chance, middles).argmax(1).tolist() == [1, 2, 1, 0, 3]
    assert not look_up(chance, beside).argmax(1).any()
    np.testing.assert_allclose(chance.sum(-1), 1, atol=1e-5)


def test_people_in_the_crowd_and_seated_beside_the_court_are_not_on_it():
    picture = np.vstack([texture(0, 960, 270, grain=10), plain(180, 960, 270)])
    players = [[0.2, 0.6, 0.26, 0.85], [0.5, 0.35, 0.55, 0.55], [0.8, 0.75, 0.87, 1.0]]
    standing_fan, seated_fan = [0.3, 0.05, 0.35, 0.3], [0.7, 0.45, 0.75, 0.55]
    boxes = np.array([*players, standing_fan, seated_fan])
    assert on_court(picture, boxes).tolist() == [True, True, True, False, False]


def test_classes_are_mapped_by_their_usual_names_or_as_stated():
    names, file = {0: "Ball", 1: "home", 2: "Player", 3: "Ref", 4: "Hoop"}, Path("own.pt")
    assert map_classes(names, None, file).tolist() == [3, 0, 1, 2, 4]
    assert map_classes(names, {"home": "player", "Ball": "ball"}, file).tolist() == [3, 1, 0, 0, 0]
    with pytest.raises(CourtsideError, match=r"own\.pt has no class named away.*ball, home"):
        map_classes(names, {"away": "player"}, file)
    with pytest.raises(CourtsideError, match=r"No class of own\.pt is mapped to player"):
        map_classes({0: "cat"}, None, file)


def test_another_models_weights_are_refused_by_name(raft_weights):
    with pytest.raises(CourtsideError, match=r"ptlflow\.ckpt .*not an Ultralytics.*segment\.w"):
        load(raft_weights)


def test_a_model_of_ones_own_needs_no_masks_and_no_class_map(tmp_path, monkeypatch):
    monkeypatch.setenv("YOLO_OFFLINE", "1")
    monkeypatch.setenv("YOLO_AUTOINSTALL", "false")
    from ultralytics.nn.tasks import DetectionModel

    model = DetectionModel("yolo11n.yaml", nc=3, verbose=False)
    model.names = {0: "coach", 1: "hoop", 2: "player"}
    # Whatever it is shown, one level is sure of coaches and another of hoops.
    for level, last in enumerate(branch[-1] for branch in model.model[-1].cv3):
        last.weight.data.zero_()
        last.bias.data = torch.tensor([[-9.0] * 3, [9.0, -9, -9], [-9, 2.0, -9]][level])
    torch.save({"model": model}, tmp_path / "own.pt")
    [found] = load(tmp_path / "own.pt", size=128).detect([texture(0)])
    assert set(found.kinds) == {Kind.RIM}
    np.testing.assert_allclose(found.scores, 1 / (1 + np.exp(-2)), atol=1e-5)
