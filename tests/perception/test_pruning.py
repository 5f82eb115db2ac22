import json
import pickle
from copy import deepcopy
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from torch import nn
from typer.testing import CliRunner

from courtside.cli import app
from courtside.corpus.boxes import read_boxes
from courtside.errors import CourtsideError
from courtside.perception.detector.training.run import Run
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.inference.probes import probes
from courtside.perception.layers import conv
from courtside.perception.pruning import choice, prune, views
from courtside.perception.pruning.choice import Reading, choose_channels, removal_order
from courtside.perception.pruning.groups import Group, channel_groups
from courtside.perception.pruning.refit import refit
from courtside.perception.pruning.subjects import SUBJECTS
from courtside.perception.pruning.whitening import whitened
from courtside.training import loop
from courtside.weights.catalog import SHIPPED_COURT_HEAD, SHIPPED_HOOP_JUDGE, SHIPPED_RIM_FINDER

SHIPPED = {"boxes": SHIPPED_COURT_HEAD, "rims": SHIPPED_RIM_FINDER}


@pytest.fixture
def labels(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), probes()[0][..., ::-1])
    coco = {
        "categories": [{"id": 1, "name": "rim"}],
        "images": [{"id": 1, "file_name": "a.png", "width": 960, "height": 544, "group": "gym"}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [400, 100, 30, 12]}],
    }
    (tmp_path / "boxes.json").write_text(json.dumps(coco))
    return tmp_path / "boxes.json"


def multiplications(network, pixels):
    counts = []
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            layer.register_forward_hook(
                lambda layer, _, output: counts.append(layer.weight[0].numel() * output.numel())
            )
    network(pixels)
    return sum(counts)


@pytest.mark.parametrize("seed", range(5))
def test_the_losses_add_up_to_that_of_a_regression_on_the_channels_that_are_left(seed):
    rng = np.random.default_rng(seed)
    readings = [Reading(*(m @ m.T for m in rng.normal(size=(2, 8, 30)))) for _ in range(3)]
    order, losses = removal_order(deepcopy(readings))
    gone, left = order[:5], order[5:]

    def loss(reading):
        c = reading.covariance
        explained = c[gone][:, left] @ np.linalg.solve(c[left][:, left], c[left][:, gone])
        return np.trace(reading.fisher[gone][:, gone] @ (c[gone][:, gone] - explained))

    assert sorted(order) == list(range(8))
    assert losses[:5].sum() == pytest.approx(sum(map(loss, readings)), rel=0.01)


@pytest.mark.parametrize("shape", [{}, {"stride": 2}, {"reach": 2}, {"kernel": 2, "stride": 2}])
def test_copies_and_unread_channels_go_and_the_outputs_stay(shape, monkeypatch):
    monkeypatch.setattr(choice, "STEP", 1)
    torch.manual_seed(0)
    teacher = nn.Sequential(conv(3, 8), conv(8, 4, **shape)).requires_grad_(False).eval()
    first, second = teacher[0][0], teacher[1][0]
    first.weight[5], first.weight[6], second.weight[:, 2] = first.weight[0], first.weight[1], 0
    student, batches = deepcopy(teacher), list(torch.randn(4, 2, 3, 24, 24))
    group = Group([student[0][0]], [student[0][1]], [student[1][0]])
    [kept] = choose_channels(student, [group], student, batches, work=0.63)
    assert sorted(channel % 5 for channel in kept.tolist()) == [0, 1, 2, 3, 4]
    assert 2 not in kept

    group.keep(kept)
    unseen = torch.randn(1, 3, 24, 24)
    assert not torch.allclose(student(unseen), teacher(unseen), atol=0.1)
    refit(student, teacher, {"0.0": kept}, batches)
    assert torch.allclose(student(unseen), teacher(unseen), atol=0.01)


@pytest.mark.parametrize("part", SUBJECTS)
def test_a_group_is_all_that_knows_the_order_of_its_channels(part):
    torch.manual_seed(0)
    network = SUBJECTS[part].network(CourtWeights.read(SHIPPED[part])).requires_grad_(False)
    pixels = torch.from_numpy(probes(192, 128)[0][None])
    before = network(pixels)
    for group in channel_groups(network.backbone, SUBJECTS[part].readers(network)):
        group.keep(torch.randperm(group.width))
    torch.testing.assert_close(network(pixels), before, atol=1e-3, rtol=1e-3)


def test_what_a_whitened_layer_learns_stays_in_its_plain_weights():
    torch.manual_seed(0)
    layer, values = nn.Conv2d(4, 2, 1, bias=False), torch.randn(1, 4, 9, 9)
    before, cells = layer(values), values[0].flatten(1)
    with whitened({layer: cells @ cells.T / 81}):
        torch.testing.assert_close(layer(values), before)
        layer(values).square().mean().backward()
        torch.optim.SGD(layer.parameters(), 0.5).step()
        learned = layer(values)
    assert learned.norm() < before.norm()
    assert list(layer.state_dict()) == ["weight"]
    torch.testing.assert_close(layer(values), learned)


def test_a_view_is_the_same_scene_nearly_in_its_place():
    spot = cv2.circle(np.full((96, 128, 3), 100, np.uint8), (80, 40), 5, (200, 200, 200), -1)
    seen = views.varied(torch.from_numpy(spot).expand(40, -1, -1, -1), np.random.default_rng(0))
    assert seen.shape == (40, 96, 128, 3)
    places = np.array(
        [np.argwhere(view > 1.5 * np.median(view)).mean(0) for view in seen[..., 0].numpy()]
    )
    is_mirrored = places[:, 1] < 64
    assert 10 < is_mirrored.sum() < 30
    places[is_mirrored, 1] = 127 - places[is_mirrored, 1]
    assert np.abs(places - [40, 80]).max() < 15
    assert places.std(0).min() > 2


def test_batches_are_the_same_from_any_step_and_with_any_workers(labels, tmp_path, monkeypatch):
    monkeypatch.setattr(views, "RING_STEPS", 2)
    draw = SUBJECTS["rims"].crops(read_boxes([labels], 1))
    run = Run(tmp_path, "", torch.device("cpu"), 0, 6, None, True, batch=9)
    whole = list(views.varied_batches(draw, run, 0))
    assert [len(batch) for batch in whole] == [9] * 6
    # Off Linux, workers are given their work pickled.
    resumed = views.varied_batches(pickle.loads(pickle.dumps(draw)), replace(run, workers=1), 4)
    torch.testing.assert_close(list(resumed), whole[4:], atol=0, rtol=0)


@pytest.mark.parametrize(("part", "work"), [("boxes", 0.6), ("rims", 0.85)])
def test_a_pruned_file_does_less_work_for_much_the_same_maps(part, work, labels, tmp_path):
    output = tmp_path / "pruned.safetensors"
    arguments = ["prune", SHIPPED[part], labels, "-o", output, "--work", work, "--steps", 3]
    result = CliRunner().invoke(app, [*map(str, arguments), "--device", "cpu"])
    assert result.exit_code == 0, result.exception
    assert not output.with_suffix(".resume").exists()

    before, after = map(CourtWeights.read, (SHIPPED[part], output))
    networks = [SUBJECTS[part].network(weights) for weights in (before, after)]
    pixels = torch.from_numpy(probes(576, 320)[0][None])
    whole, left = (multiplications(network, pixels) for network in networks)
    # One step of channels can be a fifth of a thin network's work.
    assert work - 0.25 < left / whole <= work
    wanted, heat = (network(pixels)[0] for network in networks)
    assert (heat - wanted).norm() < 0.4 * wanted.norm()
    assert "gym" in after.training[part]["groups"]
    assert all(
        (after.tensors[name] == value).all()
        for name, value in before.tensors.items()
        if name.startswith(("spotter.", "judge."))
    )


def test_interrupted_pruning_ends_with_the_same_network(labels, tmp_path, monkeypatch):
    monkeypatch.setitem(loop.SAVE_EVERY, "step", 2)
    pictures, loss, calls = read_boxes([labels], 1), prune._loss, []

    def pruned(name):
        prune.prune(SHIPPED_RIM_FINDER, pictures, tmp_path / name, 0.8, 3, 1, 1, "cpu", 0)
        return CourtWeights.read(tmp_path / name).tensors

    def stopping(*arguments):
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return loss(*arguments)

    whole = pruned("whole.safetensors")
    monkeypatch.setattr(prune, "_loss", stopping)
    with pytest.raises(KeyboardInterrupt):
        pruned("resumed.safetensors")
    np.testing.assert_equal(pruned("resumed.safetensors"), whole)
    assert len(calls) == 4


def test_what_cannot_be_pruned_is_refused_at_once(labels, tmp_path):
    pictures, output = read_boxes([labels], 1), tmp_path / "pruned.safetensors"
    with pytest.raises(CourtsideError, match=r"hoop\.safetensors is neither a court detector"):
        prune.prune(SHIPPED_HOOP_JUDGE, pictures, output, 0.5, 1, 1, 1, "cpu", 0)
    with pytest.raises(CourtsideError, match="No pictures are left"):
        prune.prune(SHIPPED_COURT_HEAD, [], output, 0.5, 1, 1, 1, "cpu", 0)
    labels.write_text(labels.read_text().replace('"rim"', '"ball"'))
    with pytest.raises(CourtsideError, match="has a rim"):
        prune.prune(SHIPPED_RIM_FINDER, read_boxes([labels], 1), output, 0.5, 1, 1, 1, "cpu", 0)
    result = CliRunner().invoke(app, ["prune", str(SHIPPED_RIM_FINDER), str(labels), "-o", "a.pt"])
    assert "must end in .safetensors" in str(result.exception)
