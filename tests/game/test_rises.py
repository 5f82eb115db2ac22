"""A scoreboard that people keep: late, in steps, and with mistakes that they put right."""

import numpy as np
import pytest
from toy_games import MADE, MISSED, PAINT, TOP, board, footage, seen

from courtside.basketball.game import GameSetup, Team
from courtside.game.assembly import draft_game
from courtside.game.box_score import box_score
from courtside.game.score import running_score

SETUP = GameSetup([Team("white", "Bulls"), Team("red", "Suns")], None, ["Bulls", "Suns"])
THREE, LAYUP = seen(10, "jump_shot", MADE, 0, "23", TOP), seen(10, "layup", MADE, 0, "23", PAINT)


def played(plays, scores, **when):
    return draft_game("game", [footage(plays, board(120, {0: (10, 12), **scores}, **when))], SETUP)


def baskets(game):
    return [(play.number, play.points) for play in game.plays if play.is_basket]


def points(game):
    return [rows.total.points for rows in box_score(game).values()]


@pytest.mark.parametrize(
    ("shot", "scores", "worth", "remark"),
    [
        (THREE, {13: (12, 12), 16: (13, 12)}, 3, "Bulls take the lead, 13-12."),
        (THREE, {13: (11, 12), 14: (12, 12), 15: (13, 12)}, 3, "Bulls take the lead, 13-12."),
        (THREE, {13: (12, 12), 60: (13, 12)}, 3, "Bulls take the lead, 13-12."),
        (THREE, {13: (13, 12), 60: (12, 12)}, 2, "It is tied at 12."),
        (LAYUP, {13: (11, 12), 14: (12, 12)}, 2, "It is tied at 12."),
        (LAYUP, {13: (10, 14), 50: (12, 14), 52: (12, 12)}, 2, "It is tied at 12."),
    ],
    ids=["2 + 1", "1 + 1 + 1", "made a three", "made a two", "1 + 1", "to the wrong side"],
)
def test_one_basket_is_one_play_however_it_was_keyed(shot, scores, worth, remark):
    game = played([shot], scores)
    assert (baskets(game), len(game.plays), game.disagreements) == ([("23", worth)], 1, [])
    assert game.plays[0].sentence.endswith(remark)
    assert [score for _, score in running_score(game)] == [(10, 12), (10 + worth, 12)]


def test_a_point_long_after_a_two_is_a_free_throw():
    assert baskets(played([LAYUP], {13: (12, 12), 45: (13, 12)})) == [("23", 2), (None, 1)]


def test_a_point_is_taken_from_a_three_and_not_from_a_later_layup():
    game = played(
        [THREE, seen(40, "layup", MADE, 0, "7")], {13: (13, 12), 43: (15, 12), 70: (14, 12)}
    )
    assert baskets(game) == [("23", 2), ("7", 2)]


@pytest.mark.parametrize(
    ("first", "worth"), [(LAYUP, 2), (seen(12, "free_throw", MADE, 0, "23"), 1)]
)
def test_a_trip_to_the_line_may_be_keyed_once(first, worth):
    plays = [first, seen(40, "free_throw", MADE, 0, "23")]
    game = played(plays, {43: (11 + worth, 12)}, stopped=[(11, 50)])
    assert (baskets(game), game.disagreements) == ([("23", worth), ("23", 1)], [])


@pytest.mark.parametrize(("first", "made"), [([None], 2), ([MISSED], 2), ([], 1)])
def test_two_points_while_the_clock_stands_are_no_field_goal(first, made):
    plays = [*(seen(20, "free_throw", o, 0) for o in first), seen(32, "free_throw", MADE, 0)]
    figures = box_score(played(plays, {35: (12, 12)}, stopped=[(11, 40)]))["Bulls"].total.figures()
    assert (figures["points"], figures["free_throws_made"], figures["attempts"]) == (2, made, 0)


@pytest.mark.parametrize("outcome", [None, MISSED])
def test_a_slow_table_still_settles_a_misread_shot(outcome):
    plays = [seen(10, "jump_shot", outcome, 0, "23", TOP), seen(12, "rebound", kit=1)]
    game = played(plays, {20: (13, 12)})
    assert (baskets(game), len(game.plays)) == ([("23", 3)], 1)


def test_baskets_that_are_added_together_have_their_own_keys():
    first, second = played([], {48: (12, 15)}, hidden=[(40, 48)]).plays
    assert first.key != second.key


@pytest.mark.parametrize(("first", "worth"), [(THREE, 3), (LAYUP, 2)])
def test_two_quick_baskets_take_their_rises_in_order(first, worth):
    plays = [first, seen(15, "layup", MADE, 0, "7")]
    game = played(plays, {17: (10 + worth, 12), 20: (12 + worth, 12)})
    assert baskets(game) == [("23", worth), ("7", 2)]
    assert [play.standing for play in game.plays] == [(10 + worth, 12), (12 + worth, 12)]


@pytest.mark.parametrize("shot", [THREE, seen(10, "layup", MADE, 1)], ids=["value", "kit"])
def test_a_misread_basket_counts_once_while_the_graphic_is_off(shot):
    assert points(played([shot], {26: (12, 12)}, hidden=[(12, 26)])) == [2, 0]


def test_an_unseen_tip_in_leaves_the_miss_and_its_rebound():
    plays = [seen(10, "jump_shot", MISSED, 0, "23", TOP), seen(12, "rebound", kit=0)]
    game = played(plays, {16: (12, 12)})
    assert [(play.outcome, play.source) for play in game.plays] == [
        (MISSED, "model"),
        (None, "model"),
        (MADE, "scoreboard"),
    ]


def test_an_unseen_basket_comes_before_the_other_team_has_the_ball_and_has_no_assist():
    plays = [seen(7, "pass", kit=0), seen(11, "rebound", kit=1), seen(13, "pass", kit=1)]
    game = played(plays, {17: (12, 12)})
    assert [play.action for play in game.plays] == ["pass", "shot", "pass"]
    assert [rows.possessions for rows in box_score(game).values()] == [1, 1]
    assert not box_score(game)["Bulls"].total.figures()["assists"]


def test_a_three_may_be_made_a_two_between_videos():
    first = footage([THREE], board(120, {0: (0, 0), 13: (3, 0)}))
    second = footage([], board(100, {0: (2, 0), 40: (2, 3)}), "q2", 120)
    assert points(draft_game("game", [first, second], SETUP)) == [2, 3]


@pytest.mark.parametrize("seed", range(20))
def test_the_points_are_exact_whatever_the_picture_and_the_table_get_wrong(seed):
    rng, plays, hidden = np.random.default_rng(seed), [], []
    score, scores = np.zeros(2, int), {0: (0, 0)}
    for time in range(10, 580, 30):
        side, worth = rng.integers(2), rng.integers(4)
        if rng.random() < 0.85:
            kit = int(side ^ (rng.random() < 0.1))
            outcome = MADE if (worth > 0) ^ (rng.random() < 0.15) else MISSED
            place = TOP if (worth == 3) ^ (rng.random() < 0.1) else PAINT
            action = "free_throw" if worth == 1 else "jump_shot"
            plays.append(seen(time, action, outcome, kit, at=None if worth == 1 else place))
        shown = time + rng.uniform(2, 7)
        for number, step in enumerate([1] * worth if rng.random() < 0.3 else [worth]):
            score[side] += step
            scores[shown + number] = tuple(score)
        hidden += [(time + 1, time + 15)] if rng.random() < 0.2 else []
    game = draft_game("game", [footage(plays, board(620, scores, hidden=hidden))], SETUP)
    assert points(game) == score.tolist()
