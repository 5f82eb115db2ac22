import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from footage import plain, texture
from scenes import WHITE, follow, person
from scipy.special import expit, logit

from courtside.cache.labels import Kind, MapClass
from courtside.corpus.boxes import read_boxes
from courtside.errors import CourtsideError
from courtside.perception.backends import load_detector
from courtside.perception.detector.class_map import map_from_masks
from courtside.perception.detector.scoring import score_boxes
from courtside.perception.detector.yolo import map_classes
from courtside.perception.geometry import box_means, look_up
from courtside.perception.inference import mixed
from courtside.perception.interfaces import Boxes
from courtside.perception.tracking.roles import MIN_STILL_CONFIDENCE
from courtside.settings.perception import SegmentSettings
from courtside.settings.section import Compute


def load(weights, **settings):
    settings = SegmentSettings(backend="ultralytics", weights=weights, **settings)
    return load_detector(settings, Compute())


@pytest.fixture(scope="module")
def yolo(yolo_weights, tmp_path_factory):
    # Left to itself, ultralytics drops the apostrophe and seeks the file online.
    folder = tmp_path_factory.mktemp("yolo")
    return load(Path(shutil.copyfile(yolo_weights, folder / "coach's yolo.weights")))


@pytest.fixture(scope="module")
def labelled(test_data):
    pictures = read_boxes(list(test_data.glob("boxes/arenas/*.json")))
    return [picture for picture in pictures if len(set(picture.kinds)) == 4][60::60]


@pytest.fixture(scope="module")
def detected(yolo, labelled):
    return [yolo.detect([picture.read()])[0] for picture in labelled]


def test_coco_weights_give_players_without_the_crowd_and_court_gives_the_rest(
    yolo, labelled, detected
):
    scores = score_boxes(labelled, detected, 0.3)
    assert min(scores["player_f1"], scores["referee_f1"]) > 0.85
    assert min(scores["ball_found"], scores["rim_found"]) > 0.6
    assert "player, referee, ball, rim from court" in str(yolo)
    players = np.concatenate([boxes.scores[boxes.kinds == Kind.PLAYER] for boxes in detected])
    assert (players > MIN_STILL_CONFIDENCE).mean() > 0.85
    assert torch.get_num_threads() == 1


def test_yolos_masks_lie_in_its_boxes(detected):
    filled = np.concatenate(
        [
            1 - box_means(boxes.class_map, boxes.boxes_xyxy[boxes.kinds == Kind.PLAYER])
            for boxes in detected
        ]
    )[:, MapClass.BACKGROUND]
    # A person fills part of their box. Those whom only court saw fill all of it.
    assert filled.min() > 0.25
    assert np.median(filled) < 0.7


def test_a_batch_gives_what_single_pictures_do(yolo, labelled, detected):
    picture = labelled[0].read()
    empty, boxes = yolo.detect([np.zeros_like(picture), picture])
    assert Kind.PLAYER not in empty.kinds
    np.testing.assert_allclose(boxes.boxes_xyxy, detected[0].boxes_xyxy, atol=1e-4)
    assert (np.diff(boxes.scores) <= 0).all()


@pytest.fixture
def loaded_court(yolo, monkeypatch):
    """Compiling its networks again would take seconds."""
    monkeypatch.setattr("courtside.perception.detector.yolo.CourtDetector", lambda *_: yolo._court)


def test_the_crowd_is_kept_on_request(yolo_weights, labelled, detected, loaded_court):
    detector = load(yolo_weights, drop_spectators=False, classes={"Person": "player"})
    [boxes] = detector.detect([labelled[0].read()])
    assert (boxes.kinds == Kind.PLAYER).sum() > (detected[0].kinds == Kind.PLAYER).sum()


def test_masks_become_a_map_of_two_teams_and_the_ball():
    picture, masks = plain(128, 500, 250), np.zeros((5, 250, 500), bool)
    boxes = np.array([[0.05 + 0.2 * n, 0.2, 0.15 + 0.2 * n, 0.8] for n in range(5)])
    for n, kit in enumerate([(250, 250, 250), (0, 0, 90), (240, 240, 240), 0, (230, 110, 0)]):
        masks[n, 50:200, 100 * n + 35 : 100 * n + 65] = True
        picture[masks[n]] = kit
    kinds = np.array([Kind.PLAYER] * 3 + [Kind.REFEREE, Kind.BALL])
    class_map = map_from_masks(picture, Boxes(boxes, kinds, np.full(5, 0.9)), masks)
    middles, beside = (np.c_[x + 0.2 * np.arange(5), np.full(5, 0.5)] for x in (0.1, 0.055))
    assert look_up(class_map, middles).argmax(1).tolist() == [1, 2, 1, 0, 3]
    assert not look_up(class_map, beside).argmax(1).any()
    np.testing.assert_allclose(class_map.sum(-1), 1, atol=1e-5)


def test_classes_are_mapped_by_their_usual_names_or_as_stated():
    names, file = {0: "Ball", 1: "home", 2: "Player", 3: "Ref", 4: "Hoop"}, Path("own.pt")
    assert map_classes(names, None, file).tolist() == [3, 0, 1, 2, 4]
    assert map_classes(names, {"home": "player", "Ball": "ball"}, file).tolist() == [3, 1, 0, 0, 0]
    with pytest.raises(CourtsideError, match=r"own\.pt has no class named away.*ball, home"):
        map_classes(names, {"away": "player"}, file)
    with pytest.raises(CourtsideError, match=r"No class of own\.pt is mapped to player"):
        map_classes({0: "cat"}, None, file)


def test_beside_a_class_for_players_the_class_for_people_is_the_crowd():
    names, file = {0: "People", 1: "player"}, Path("own.pt")
    assert map_classes(names, None, file).tolist() == [Kind.EMPTY, Kind.PLAYER]
    assert map_classes(names, {"people": "player"}, file).tolist() == [Kind.PLAYER, Kind.EMPTY]


def test_another_models_weights_are_refused_by_name(raft_weights):
    with pytest.raises(CourtsideError, match=r"ptlflow\.ckpt .*not an Ultralytics.*segment\.w"):
        load(raft_weights)


def biased_model(path, names, logits):
    """Whatever it is shown, its coarsest level gives its classes these logits."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("YOLO_OFFLINE", "1")
        patch.setenv("YOLO_AUTOINSTALL", "false")
        from ultralytics.nn.tasks import DetectionModel

    model = DetectionModel("yolo11n.yaml", nc=len(names), verbose=False)
    model.names = dict(enumerate(names))
    for level, last in enumerate(branch[-1] for branch in model.model[-1].cv3):
        last.weight.data.zero_()
        last.bias.data = torch.tensor(logits if level == 2 else [-9.0] * len(names))
    torch.save({"model": model}, path)
    return path


def test_own_weights_take_only_the_lacking_classes_from_court(tmp_path, labelled, loaded_court):
    weights = biased_model(tmp_path / "own.pt", ["coach", "hoop", "player"], [-9, 2.0, -9])
    detector = load(weights, size=128)
    [boxes] = detector.detect([labelled[0].read()])
    assert "; referee, ball from court" in str(detector)
    assert set(boxes.kinds) == {Kind.REFEREE, Kind.BALL, Kind.RIM}
    np.testing.assert_allclose(boxes.scores[boxes.kinds == Kind.RIM], expit(2), atol=1e-5)


@pytest.fixture(scope="module")
def complete(tmp_path_factory):
    """Knows every class, and sees players with a score of 0.4."""
    names, logits = ["player", "ref", "ball", "rim"], [float(logit(0.4)), -9, -9, -9]
    return load(biased_model(tmp_path_factory.mktemp("yolo") / "own.pt", names, logits), size=128)


def test_a_player_who_is_clear_by_yolos_scale_survives_tracking(complete):
    [boxes] = complete.detect([texture(0)])
    assert "court" not in str(complete)
    entities = follow([[person(0.5, 0.5, WHITE, score=boxes.scores[0])]] * 5)
    assert (entities.role[:, 0] == Kind.PLAYER).all()


def test_16_bits_reach_the_layers_that_ultralytics_predicts_with(complete, monkeypatch):
    """What a GPU does. Ultralytics wraps its network in the same way on every device."""
    monkeypatch.setattr(mixed, "half_precision", lambda _: torch.bfloat16)
    [exact] = complete.detect([texture(0)])
    assert complete._mix_precision(Compute()) == "bfloat16"
    types, convolve = set(), torch.nn.functional.conv2d

    def recording(values, *arguments):
        types.add(values.dtype)
        return convolve(values, *arguments)

    monkeypatch.setattr(torch.nn.functional, "conv2d", recording)
    [boxes] = complete.detect([texture(0)])
    assert types == {torch.bfloat16}
    assert boxes.scores[0] == pytest.approx(exact.scores[0], abs=0.01)
