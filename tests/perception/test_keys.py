"""Key samples, and where the ball is sought between two of them."""

import numpy as np
import pytest

from courtside.cache.labels import Kind
from courtside.cache.records import Detections, Frames
from courtside.perception.detector.ball_window import ball_window
from courtside.perception.keys import Keys

PLAYERS = [((x, 0.5, x + 0.04, 0.7), Kind.PLAYER, 0.9) for x in (0.2, 0.4, 0.6)]
CLOSE_UP = [((0.3, 0.1, 0.7, 1.0), Kind.PLAYER, 0.9)]
RIM = [((0.5, 0.2, 0.55, 0.22), Kind.RIM, 0.8)]


def ball(x, y, score):
    return [((x - 0.01, y - 0.01, x + 0.01, y + 0.01), Kind.BALL, score)]


def window(before, after, aspect=16 / 9):
    def key(things):
        boxes, kinds, scores = zip(*things, *[((0,) * 4, 0, 0)] * (8 - len(things)), strict=True)
        return Detections(np.array(boxes), np.array(kinds), np.array(scores), np.zeros((8, 3)))

    return ball_window(key(before), key(after), aspect)


@pytest.mark.parametrize("seed", range(20))
def test_each_sample_lies_between_the_nearest_keys_of_its_camera_shot_from_any_start(seed):
    rng = np.random.default_rng(seed)
    shot, first = np.cumsum(rng.random(40) < 0.15), rng.integers(40)
    keys = Keys(Frames(np.arange(40), np.arange(40) / 10, shot), 10, 0.3)
    around = list(keys.around(range(keys.latest(first), 40), first))
    assert [now for _, now, _ in around] == list(range(first, 40))
    for before, now, after in around:
        assert before <= now <= after <= before + 3 and shot[before] == shot[after]
        assert [n for n in range(before, after + 1) if n in keys] == sorted({before, after})


@pytest.mark.parametrize("aspect", [16 / 9, 9 / 16])
def test_a_sure_ball_is_sought_round_both_its_places_and_a_rivals(aspect):
    before = PLAYERS + ball(0.4, 0.5, 0.8) + ball(0.9, 0.1, 0.1)
    box = window(before, PLAYERS + ball(0.5, 0.5, 0.8) + ball(0.45, 0.6, 0.4), aspect)
    margins = np.abs(box - [0.4, 0.5, 0.5, 0.6]) * [aspect, 1, aspect, 1] / max(aspect, 1)
    assert margins == pytest.approx([0.09] * 4)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PLAYERS + ball(0.4, 0.5, 0.8), PLAYERS + ball(0.5, 0.5, 0.3)),
        (CLOSE_UP, PLAYERS),
        (CLOSE_UP + PLAYERS, CLOSE_UP + PLAYERS),
        (RIM, RIM),
        (ball(0.4, 0.5, 0.8), []),
    ],
    ids=["a lost ball", "a break's edge", "someone in front", "only a hoop", "only a ball"],
)
def test_otherwise_all_of_a_picture_that_may_show_play_is_searched(before, after):
    assert window(before, after).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("shown", [CLOSE_UP, []], ids=["a close-up", "nobody"])
def test_no_ball_is_sought_in_a_break(shown):
    assert window(shown + ball(0.5, 0.2, 0.2), shown) is None
