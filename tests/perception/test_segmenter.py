import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from courtside.cache.labels import Kind, MapClass
from courtside.perception.detector.training import map_loss
from courtside.perception.detector.training.fit_map import cell_labels
from courtside.perception.detector.training.map_loss import EITHER_TEAM, UNKNOWN
from courtside.perception.detector.training.masks import Silhouettes, derive_mask
from courtside.perception.detector.training.stills import simulated_still
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render_classes

PIXELS = [(i, j) for i in range(4) for j in range(5)]


def example(seed):
    """Often with a class that no pixel has."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(rng.permutation(4)[: rng.integers(1, 5)], (4, 5))
    return rng.dirichlet(rng.uniform(0.3, 3, 4), (4, 5)), labels


def loss(function, p, y):
    return float(function(torch.tensor(p).permute(2, 0, 1), torch.tensor(y)))


def equation_1(p, y):
    back = [math.log(p[i, j, 0]) for i, j in PIXELS if y[i, j] == 0]
    fore = [math.log(1 - p[i, j, 0]) for i, j in PIXELS if y[i, j] != 0]
    return -sum(sum(logs) / len(logs) for logs in (back, fore) if logs)


def equation_2(p, y):
    sets = {n: [pixel for pixel in PIXELS if y[pixel] == n] for n in (1, 2)}
    total = 0.0
    for c in (1, 2):
        means = {n: sum(p[i, j, c] for i, j in s) / len(s) for n, s in sets.items() if s}
        for n, mean in means.items():
            for i, j in sets[n]:
                total += abs(p[i, j, c] - math.floor(mean + 1 / 2)) / len(sets[n])
        if len(means) == 2:
            total += math.cos(abs(means[1] - means[2]))
    return total


@given(st.integers(0, 9999))
def test_equations_1_to_3_match_literal_loops(seed):
    p, y = example(seed)
    first, second = equation_1(p, y), equation_2(p, y)
    assert loss(map_loss.cross_entropy, p, y) == pytest.approx(first, abs=1e-3)
    assert loss(map_loss.grouping, p, y) == pytest.approx(second)
    assert loss(map_loss.total_loss, p, y) == pytest.approx(1.0 * first + 0.1 * second, abs=1e-3)


def test_grouping_does_not_care_which_team_is_which_and_prefers_them_apart():
    y = np.array([[1, 1, 2, 2]])
    apart, swapped, together = (
        np.eye(4)[[classes]] for classes in ([1, 1, 2, 2], [2, 2, 1, 1], [1] * 4)
    )
    assert loss(map_loss.grouping, apart, y) == pytest.approx(2 * math.cos(1))
    assert loss(map_loss.grouping, swapped, y) == pytest.approx(2 * math.cos(1))
    assert loss(map_loss.grouping, together, y) == pytest.approx(2)


def test_unknown_pixels_have_no_gradient_and_an_unclear_team_is_only_foreground():
    logits = torch.zeros(4, 1, 2, requires_grad=True)
    map_loss.map_loss(logits.softmax(0), torch.tensor([[UNKNOWN, EITHER_TEAM]])).backward()
    assert not logits.grad[..., 0].any()
    background, first, second, ball = logits.grad[:, 0, 1]
    assert first == second < 0 < min(background, ball)


@pytest.mark.parametrize(
    ("function", "learnt"), [(map_loss.total_loss, [0, 1, 1, 1]), (map_loss.map_loss, [0, 1, 2, 3])]
)
def test_the_added_terms_teach_the_ball_and_part_teams_that_start_in_one_class(function, learnt):
    logits = torch.tensor([0.0, 2, 0, 0])[:, None, None].repeat(1, 1, 4).requires_grad_()
    optimizer = torch.optim.Adam([logits], 0.3)
    for _ in range(50):
        optimizer.zero_grad()
        function(logits.softmax(0), torch.tensor([[0, 1, 2, 3]])).backward()
        optimizer.step()
    assert logits.argmax(0)[0].tolist() == learnt


def test_masks_derived_from_boxes_agree_with_the_true_ones_of_a_simulated_picture():
    play = simulate_play(5, fps=1)
    still = simulated_still(play, 0)
    true = cell_labels(render_classes(play, 0)[:536])
    derived = cell_labels(derive_mask(still, Silhouettes())[:536])
    both = (true > 0) & (derived > 0)
    assert both.sum() > 0.6 * ((true > 0) | ((derived > 0) & (derived != UNKNOWN))).sum()
    named = both & (derived <= MapClass.BALL)
    assert named.sum() > 0.6 * both.sum()
    assert (true == derived)[named].mean() > 0.9
    for x0, y0, x1, y1 in still.boxes_xyxy[still.kinds == Kind.REFEREE].clip(0).astype(int) // 8:
        assert (true[y0:y1, x0:x1] > 0).sum() <= 0.2 * true[y0:y1, x0:x1].size
