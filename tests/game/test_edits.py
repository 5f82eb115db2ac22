"""Highlights, and recordings that hold more than one game."""

from dataclasses import replace

import numpy as np
import pytest
from toy_games import FPS, MADE, MISSED, board, footage, seen

from courtside.basketball.game import GameSetup, Team
from courtside.game.assembly import draft_game
from courtside.game.box_score import box_score
from courtside.game.record import EDITED, captions_of
from courtside.game.score import running_score

SETUP = GameSetup([Team("white", "Bulls"), Team("red", "Suns")], None, ["Bulls", "Suns"])


def edited(whole, *clips):
    """The scoreboard of these spans of a game's seconds, and the cuts between them."""
    samples = np.concatenate([np.arange(start * FPS, end * FPS) for start, end in clips])
    return whole[samples], np.cumsum([end - start for start, end in clips])[:-1]


def played(plays, scoreboard, cuts=()):
    return draft_game("game", [footage(plays, scoreboard, cuts=cuts)], SETUP)


def shots(game):
    return [(play.start, play.outcome) for play in game.plays]


def points(game):
    return [rows.total.points for rows in box_score(game).values()]


def warnings(game):
    return captions_of(game, "q1", "geometry").warnings


@pytest.mark.parametrize("later", [(12, 12), (11, 12), (19, 20)])
@pytest.mark.parametrize("is_a_dissolve", [False, True])
def test_what_was_scored_in_a_part_that_was_cut_out_makes_no_basket(later, is_a_dissolve):
    whole = board(120, {0: (10, 12), 50: later}, stopped=[] if is_a_dissolve else [(18, 25)])
    scoreboard, cuts = edited(whole, (0, 20), (70, 90))
    game = played([seen(15, "jump_shot", MISSED, 0)], scoreboard, [] if is_a_dissolve else cuts)
    assert (shots(game), points(game), warnings(game)) == ([(15, MISSED)], [0, 0], [EDITED])
    assert running_score(game) == [(0, (10, 12)), (20, later)]


@pytest.mark.parametrize("time", [19.7, 72])
def test_a_score_that_shows_a_moment_from_the_edit_is_part_of_it(time):
    whole = board(120, {0: (10, 12), time: (12, 12)})
    game = played([seen(15, "jump_shot", MISSED, 0)], *edited(whole, (0, 20), (70, 90)))
    assert shots(game) == [(15, MISSED)]


def test_an_edit_may_lead_into_the_next_period():
    scoreboard = board(40, {0: (10, 12), 20: (12, 12)})
    scoreboard.clock[: 20 * FPS] -= 500
    assert shots(played([seen(15, "layup", MISSED, 0)], scoreboard, [20])) == [(15, MISSED)]


@pytest.mark.parametrize("what", ["cut", "set right", "counts up", "read too low", "read too high"])
def test_the_scoreboard_still_counts_at_what_is_no_edit(what):
    stopped = [(17, 20)] if what == "set right" else []
    scoreboard, cuts = board(80, {0: (10, 12), 20: (12, 12)}, stopped), [] if stopped else [20]
    clock, later = scoreboard.clock, np.arange(80 * FPS) >= 20 * FPS
    misread = later & (np.arange(80 * FPS) < 50 * FPS)
    clock[:] = {
        "cut": clock,
        "set right": clock - 40 * later,
        "counts up": 700 - clock + 40 * later,
        "read too low": clock - 300 * misread,
        "read too high": clock + 20 * misread,
    }[what]
    game = played([seen(15, "layup", None, 0)], scoreboard, cuts)
    assert (shots(game), warnings(game)) == ([(15, MADE)], [])


def test_a_countdown_that_is_ended_early_is_not_remarked_on():
    scoreboard = board(80, {0: (0, 0), 43: (2, 0)})
    scoreboard.clock[: 20 * FPS] -= 400
    game = played([seen(40, "layup", None, 0)], scoreboard)
    assert (shots(game), warnings(game)) == ([(40, MADE)], [])


def test_the_same_score_after_an_edit_denies_a_basket():
    whole = board(120, {0: (10, 12), 85: (10, 14)})
    game = played([seen(15, "layup", MADE, 0)], *edited(whole, (0, 20), (70, 90)))
    assert shots(game)[0] == (15, MISSED)


def test_a_rise_is_not_given_to_a_basket_of_the_clip_before():
    whole = board(120, {0: (10, 12), 21: (12, 12), 76: (15, 12)})
    game = played([seen(15, "jump_shot", MADE, 0)], *edited(whole, (0, 20), (70, 90)))
    assert [(play.points, play.source) for play in game.plays] == [
        (None, "model"),
        (3, "scoreboard"),
    ]


def test_a_clip_of_another_game_keeps_its_basket():
    whole = board(300, {0: (10, 12), 200: (10, 13)})
    scoreboard, cuts = edited(whole, (0, 20), (100, 110), (200, 220))
    scoreboard.score[20 * FPS : 30 * FPS] = -1
    game = played([seen(25, "layup", MADE, 0, camera_shot=(20, 29.9))], scoreboard, cuts)
    assert shots(game) == [(25, MADE)]


def test_a_long_replay_before_an_edit_is_no_live_play():
    whole = board(200, {0: (0, 0), 13: (2, 0)}, hidden=[(20, 40)])
    plays = [seen(t, "dunk", MADE, 0, camera_shot=(t - 10, t + 9.9)) for t in (10, 30)]
    assert shots(played(plays, *edited(whole, (0, 40), (150, 180)))) == [(10, MADE)]


def test_a_second_game_is_told_with_its_own_score():
    scores = {0: (0, 0), 13: (2, 0), 30: (2, 9), 60: (0, 0), 73: (0, 2), 93: (2, 2), 113: (2, 4)}
    plays = [seen(time, "layup", MADE, kit) for time, kit in ((10, 0), (70, 1), (90, 0), (110, 1))]
    game = played(plays, board(130, scores))
    assert [play.sentence.split(". ")[1] for play in game.plays] == [
        "Bulls take the lead, 2-0.",
        "Suns take the lead, 2-0.",
        "It is tied at 2.",
        "Suns take the lead, 4-2.",
    ]
    assert running_score(game)[-1] == (113, (2, 4))
    assert any(warning.startswith("At 60 s, the score starts again") for warning in warnings(game))


@pytest.mark.parametrize("seed", range(20))
def test_highlights_keep_the_outcomes_of_their_game(seed):
    random, score, scores, plays = np.random.default_rng(seed), np.zeros(2, int), {0: (0, 0)}, []
    for time in range(20, 560, 20):
        kit, is_made = int(random.integers(2)), random.random() < 0.5
        plays.append(seen(time, "layup", MADE if is_made else MISSED, kit))
        score[kit] += 2 * is_made
        scores[time + 3] = tuple(score)
    chosen = [each for each in plays if random.random() < 0.4]
    clips = [(each.play.start - 5, each.play.start + random.integers(2, 7)) for each in chosen]
    scoreboard, cuts = edited(board(580, scores), *clips)
    shown = [
        replace(each, play=replace(each.play, start=cut + 5, end=cut + 6.5))
        for each, cut in zip(chosen, [0, *cuts.tolist()], strict=True)
    ]
    game = played(shown, scoreboard, cuts)
    assert [(play.outcome, play.team) for play in game.plays] == [
        (each.play.outcome, SETUP.scoreboard[each.kit]) for each in chosen
    ]
    assert sum(points(game)) == 2 * sum(each.play.is_basket for each in chosen)
