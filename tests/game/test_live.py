"""What happens while the game clock stands, or counts down a break."""

import numpy as np
import pytest
from toy_games import MADE, MISSED, TOP, board, drafted, seen

LINE = 6, 7.6
LATER_BASKET = {0: (10, 10), 100: (10, 12)}


def told(plays, scoreboard):
    game = drafted(plays, scoreboard)
    return [(play.action, play.outcome) for play in game.plays if play.source == "model"]


def with_clock(scoreboard, *moments):
    """Each is a time and the clock then."""
    time = np.arange(len(scoreboard)) / 10
    scoreboard.clock[:] = np.ceil(np.interp(time, *zip(*moments, strict=True)))
    return scoreboard


def test_while_the_clock_stands_only_free_throws_are_plays():
    plays = [
        seen(14, "pass"),
        seen(18, "shot", MISSED, 0, at=LINE),
        seen(24, "jump_shot", MADE, at=TOP),
        seen(40, "pass"),
    ]
    game = drafted(plays, board(60, {0: (0, 0)}, stopped=[(10, 35)]))
    assert [(play.action, play.points) for play in game.plays] == [
        ("free_throw", 1),
        ("pass", None),
    ]


@pytest.mark.parametrize(("restart", "rebounds"), [(21, 1), (24, 1), (40, 0)])
def test_a_free_throw_has_a_rebound_only_if_the_clock_then_starts(restart, rebounds):
    plays = [seen(18, "free_throw", MISSED), seen(19.6, "rebound")]
    scoreboard = board(60, {0: (0, 0)}, stopped=[(10, restart)])
    assert told(plays, scoreboard).count(("rebound", None)) == rebounds


@pytest.mark.parametrize(
    ("shot", "outcome", "scores", "plays"),
    [
        ("jump_shot", MADE, LATER_BASKET, []),
        ("jump_shot", MISSED, LATER_BASKET, []),
        ("free_throw", MADE, LATER_BASKET, []),
        ("free_throw", MISSED, LATER_BASKET, [("free_throw", MISSED)]),
        ("jump_shot", MADE, {0: (10, 10), 23: (11, 10)}, [("free_throw", MADE)]),
    ],
)
def test_a_shot_after_the_whistle_is_no_missed_free_throw(shot, outcome, scores, plays):
    assert told([seen(20, shot, outcome, 0)], board(120, scores, stopped=[(10, 50)])) == plays


@pytest.mark.parametrize(
    "clock",
    [
        [(0, 20), (20, 0), (250, 0), (250.1, 600), (300, 550)],
        [(0, 20), (20, 0), (30, 0), (30.1, 600), (250, 600), (300, 550)],
        [(0, 20), (20, 0), (30, 0), (30.1, 300), (250, 80), (250.1, 600), (300, 550)],
    ],
    ids=["run out", "set for the next period", "counting down half-time"],
)
def test_a_buzzer_beater_counts_and_a_warm_up_does_not(clock):
    warm_up = [
        seen(60, "jump_shot", MADE, 0, at=TOP),
        seen(70, "layup", MISSED, 1),
        seen(80, "free_throw", MISSED, 1, at=LINE),
    ]
    plays = [seen(19, "jump_shot", MADE, 0), *warm_up, seen(270, "layup", MISSED, 1)]
    scoreboard = with_clock(board(300, {0: (30, 30), 23: (33, 30)}), *clock)
    assert told(plays, scoreboard) == [("jump_shot", MADE), ("layup", MISSED)]


def test_a_period_that_begins_without_a_basket_is_no_break():
    clock = [(0, 20), (20, 0), (30, 0), (30.1, 600), (300, 330)]
    scoreboard = with_clock(board(300, {0: (30, 30), 10: (32, 30)}), *clock)
    assert told([seen(100, "layup", MISSED, 1)], scoreboard) == [("layup", MISSED)]
