"""What the court head is taught, and what is read from its grid."""

import numpy as np
import pytest
import torch
from torch.utils.data import default_collate

from courtside.cache.labels import Kind
from courtside.perception.detector.decoding import read_grid
from courtside.perception.detector.grid import STRIDE, TYPICAL_SIZE
from courtside.perception.detector.training.loss import head_loss, make_targets

GRID = 20, 32
SCENE = {
    Kind.PLAYER: [20, 30, 70, 150],
    Kind.REFEREE: [120, 20, 165, 140],
    Kind.BALL: [38, 83, 52, 97],
    Kind.RIM: [200, 10, 230, 22],
}


def learned(boxes, kinds):
    """The boxes of a grid that has nothing to learn but this picture."""
    targets = default_collate([make_targets(np.array(boxes, float), np.array(kinds), *GRID)])
    logits = torch.full((1, 4, *GRID), -4.6, requires_grad=True)
    offsets = torch.zeros((1, 12, *GRID), requires_grad=True)
    optimizer = torch.optim.Adam([{"params": logits, "lr": 0.2}, {"params": offsets}], 0.05)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 150)
    for _ in range(150):
        optimizer.zero_grad()
        head_loss(logits, offsets, targets).backward()
        optimizer.step()
        schedule.step()
    return read_grid(logits.detach()[0].sigmoid().numpy(), offsets.detach()[0].numpy(), 0.4)


def test_the_detector_reads_back_the_people_and_the_rim_that_it_is_taught():
    predicted = learned(list(SCENE.values()), list(SCENE))
    assert sorted(predicted.kinds) == [Kind.PLAYER, Kind.REFEREE, Kind.RIM]
    np.testing.assert_allclose(predicted.boxes_xyxy, [SCENE[k] for k in predicted.kinds], atol=1)


def test_two_players_whose_middles_share_a_cell_get_a_box_each():
    upright, lunging = [80, 20, 120, 150], [60, 45, 142, 127]
    predicted = learned([upright, lunging], [Kind.PLAYER] * 2).boxes_xyxy
    np.testing.assert_allclose(sorted(predicted.tolist()), [lunging, upright], atol=1)


def test_an_empty_picture_teaches_that_nothing_is_there():
    assert not len(learned(np.zeros((0, 4)), []).kinds)


@pytest.mark.parametrize(("kind", "channel", "box_set"), [(Kind.PLAYER, 0, 0), (Kind.RIM, 3, 2)])
def test_a_cell_that_is_off_is_outvoted_by_its_neighbours(kind, channel, box_set):
    heat, offsets = np.zeros((4, *GRID)), np.zeros((12, *GRID))
    heat[channel, 9:12, 9:12], heat[channel, 10, 10] = 0.6, 0.7
    rows, columns = np.indices(GRID)
    offsets[4 * box_set : 4 * box_set + 2] = 10 - columns, 10 - rows
    offsets[4 * box_set, 10, 10] += 0.5
    predicted = read_grid(heat, offsets, 0.3)
    assert predicted.kinds.tolist() == [kind]
    left = 10.5 * STRIDE - TYPICAL_SIZE[box_set][0] / 2
    assert 0 < predicted.boxes_xyxy[0, 0] - left < 1
