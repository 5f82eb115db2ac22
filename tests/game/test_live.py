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


def test_a_time_of_day_is_no_game_clock_that_stands():
    scoreboard = board(180, {0: (20, 24)})
    scoreboard.clock[:] = 17 * 60 + 40 + np.arange(len(scoreboard)) // 600
    assert told([seen(30, "pass"), seen(90, "pass")], scoreboard) == [("pass", None)] * 2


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
        *(seen(time, "jump_shot", MADE, 0, at=TOP) for time in (60, 75, 90)),
        seen(70, "layup", MISSED, 1),
        seen(80, "free_throw", MISSED, 1, at=LINE),
    ]
    plays = [seen(19, "jump_shot", MADE, 0), *warm_up, seen(270, "layup", MISSED, 1)]
    scoreboard = with_clock(board(300, {0: (30, 30), 23: (33, 30)}), *clock)
    assert told(plays, scoreboard) == [("jump_shot", MADE), ("layup", MISSED)]


def test_baskets_count_where_the_score_is_not_kept():
    plays = [seen(time, "layup", MADE, 0) for time in (20, 50, 80, 110)]
    assert told(plays, board(200, {0: (0, 0)})) == [("layup", MADE)] * 4


@pytest.mark.parametrize(
    ("seconds", "apart", "kept"),
    [(900, 5, 1), (900, 15, 7), (300, 5, 7)],
    ids=["a warm-up", "a game's pace", "a drill's clip"],
)
def test_with_no_scoreboard_a_burst_of_baskets_is_a_warm_up(seconds, apart, kept):
    times = [*range(10, 10 + 6 * apart, apart), 200]
    game = drafted([seen(time, "layup", MADE, 0, camera_shot=(0, seconds)) for time in times])
    assert len(game.plays) == kept
    assert any("warm-up" in warning for warning in game.videos[0].warnings) == (kept == 1)


@pytest.mark.parametrize(("kit", "rebounds"), [(0, 0), (1, 1)])
def test_the_ball_is_dead_between_two_free_throws_of_one_team(kit, rebounds):
    first, second = seen(20, "free_throw", MISSED, 0), seen(32, "free_throw", MADE, kit)
    assert len(drafted([first, seen(22, "rebound", kit=1), second]).plays) == 2 + rebounds


def test_a_period_that_begins_without_a_basket_is_no_break():
    clock = [(0, 20), (20, 0), (30, 0), (30.1, 600), (300, 330)]
    scoreboard = with_clock(board(300, {0: (30, 30), 10: (32, 30)}), *clock)
    assert told([seen(100, "layup", MISSED, 1)], scoreboard) == [("layup", MISSED)]
