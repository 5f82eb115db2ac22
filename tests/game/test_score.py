"""Plays against the scoreboard."""

from dataclasses import replace

import pytest
from toy_games import (
    LEFT_CORNER,
    MADE,
    MISSED,
    PAINT,
    RED,
    WHITE,
    board,
    drafted,
    footage,
    seen,
)

from courtside.basketball.game import GameSetup, Team
from courtside.game.assembly import draft_game
from courtside.game.box_score import box_score
from courtside.game.record import captions_of, read_game, write_game

TEAMS = [
    Team("white", "Bulls", {"23": "Ada Stone", "7": "Kim Reed"}),
    Team("red", "Suns", {"9": "Jo Park"}),
]


def points(game):
    return {team: rows.total.points for team, rows in box_score(game).items()}


def test_a_basket_is_told_with_its_player_place_assist_and_score():
    plays = [seen(8, "pass", kit=0, number="7"), seen(10, "jump_shot", MADE, 0, "23", LEFT_CORNER)]
    game = drafted(plays, board(60, {0: (38, 38), 13: (38, 41)}), teams=TEAMS)
    shot = game.plays[1]
    assert shot.sentence.startswith("Stone (23) ")
    assert shot.sentence.endswith(
        "a three from the left corner, assisted by Reed (7). Bulls take the lead, 41-38."
    )
    assert (shot.player, shot.points, shot.period, shot.clock, shot.source) == (
        "Ada Stone",
        3,
        2,
        590,
        "model",
    )
    assert [str(team) for team in game.teams] == ["Suns", "Bulls"]


@pytest.mark.parametrize("outcome", [MADE, MISSED, None])
def test_a_rise_settles_the_outcome_and_the_points(outcome):
    [shot] = drafted([seen(10, "jump_shot", outcome, 0)], board(60, {0: (0, 0), 13: (3, 0)})).plays
    assert (shot.outcome, shot.points, shot.team, shot.source) == (MADE, 3, "white", "model")


def test_the_scoreboard_overrules_a_team_and_a_basket_and_adds_one_that_was_missed():
    plays = [seen(t, "layup", MADE, 0, "23") for t in (10, 30, 50, 70)]
    scores = {0: (0, 0), 13: (2, 0), 33: (4, 0), 53: (4, 2), 100: (4, 3)}
    game = drafted(plays, board(120, scores))
    facts = [(play.outcome, play.team, play.number, play.source) for play in game.plays]
    assert facts[2:] == [
        (MADE, "red", None, "model"),
        (MISSED, "white", "23", "model"),
        (MADE, "red", None, "scoreboard"),
    ]
    assert game.plays[-1].action == "free_throw"
    assert points(game) == {"white": 4, "red": 3}
    assert not game.disagreements


@pytest.mark.parametrize(("order", "is_doubted"), [("Bulls Suns", False), ("Suns Bulls", True)])
def test_a_stated_order_of_the_scoreboard_holds_and_is_doubted_if_kits_deny_it(order, is_doubted):
    scores = board(60, {0: (0, 0), 13: (2, 0)})
    setup = GameSetup(teams=TEAMS, scoreboard=order.split())
    game = draft_game("game", [footage([seen(10, "layup", MADE, 0)], scores)], setup)
    assert game.plays[0].team == order.split()[0]
    warnings = captions_of(game, "q1", "geometry").warnings
    assert any("`scoreboard: [Suns, Bulls]`" in warning for warning in warnings) == is_doubted


def test_a_basket_stands_where_the_video_ends_before_the_score_could_change():
    [shot] = drafted([seen(7, "layup", MADE, 0)], board(10, {0: (5, 5)})).plays
    assert shot.outcome is MADE


def test_points_scored_while_the_graphic_is_off_count_with_no_play_and_are_reported():
    game = drafted(
        [seen(10, "layup", MADE, 0)],
        board(120, {0: (0, 0), 13: (2, 0), 70: (7, 0)}, hidden=[(40, 70)]),
    )
    assert (len(game.plays), points(game)) == (1, {"white": 7, "red": 0})
    assert captions_of(game, "q1", "geometry").warnings == [
        "At 70 s, the scoreboard shows 5 points for white that no play explains."
    ]


def test_a_three_that_the_table_makes_a_two_is_a_two():
    game = drafted([seen(10, "jump_shot", MADE, 0)], board(90, {0: (0, 0), 13: (3, 0), 50: (2, 0)}))
    assert points(game) == {"white": 2, "red": 0}


def test_the_scoreboard_alone_makes_a_game_and_its_record_reads_back(tmp_path):
    scoreboard = board(90, {0: (28, 32), 20: (28, 34), 40: (31, 34), 60: (31, 35)})
    game = draft_game("slow", [footage(None, scoreboard)], GameSetup())
    assert points(game) == {"Team 1": 3, "Team 2": 3}
    named = draft_game(
        "slow", [footage(None, scoreboard)], GameSetup(TEAMS, None, ["Suns", "Bulls"])
    )
    assert named.plays[1].sentence == "A player (Suns) makes a three. Bulls lead 34-31."
    write_game(tmp_path / "slow.json", named)
    assert read_game(tmp_path / "slow.json") == named


def test_another_sports_scoreboard_adds_no_basket():
    hockey = footage([], board(30, {0: (0, 0), 10: (1, 0)}))
    hockey = replace(hockey, narration=replace(hockey.narration, is_basketball=False))
    assert not draft_game("game", [hockey], GameSetup()).plays


def test_a_run_is_remarked_on():
    scores = {0: (0, 9), 13: (2, 9), 33: (4, 9), 53: (6, 9)}
    game = drafted([seen(t, "layup", MADE, 0) for t in (10, 30, 50)], board(60, scores))
    assert ["in a row" in play.sentence for play in game.plays] == [False, False, True]
    assert game.plays[2].sentence.endswith("Red leads 9-6. That is 6 points in a row for White.")


def test_a_replay_without_the_graphic_is_no_event():
    plays = [
        seen(10, "dunk", MADE, 0, camera_shot=(0, 19.9)),
        seen(22, "dunk", MADE, 0, camera_shot=(20, 27.9)),
    ]
    game = drafted(plays, board(60, {0: (0, 0), 13: (2, 0)}, hidden=[(20, 28)]))
    assert [play.start for play in game.plays] == [10]
    assert len(drafted(plays).plays) == 2


@pytest.mark.parametrize(
    ("shot", "time", "told"), [("free_throw", 13, 0), ("free_throw", 20, 1), ("layup", 13, 1)]
)
def test_bounces_before_a_free_throw_are_no_dribble(shot, time, told):
    game = drafted([seen(10, "dribble"), seen(time, shot, MADE)])
    assert [play.action for play in game.plays] == ["dribble"] * told + [shot]


@pytest.mark.parametrize(
    ("outcome", "time", "scores", "rebounds"),
    [
        (MADE, 12, None, 0),
        (MADE, 20, None, 1),
        (MISSED, 12, None, 1),
        (None, 12, None, 1),
        (MISSED, 12, {0: (0, 0), 13: (2, 0)}, 0),
        (MADE, 12, {0: (0, 0), 50: (0, 2)}, 1),
    ],
)
def test_a_shot_that_counted_has_no_rebound(outcome, time, scores, rebounds):
    plays = [seen(10, "layup", outcome), seen(time, "rebound")]
    game = drafted(plays, board(60, scores)) if scores else drafted(plays)
    assert sum(play.action == "rebound" for play in game.plays) == rebounds


def test_teams_keep_their_names_where_the_lighter_kit_changes_between_videos():
    blue = (40, 18, -44)
    videos = [
        footage([seen(5, "layup", MADE, 0)], name="a", kits=(RED, blue)),
        footage(
            [seen(5, "layup", MADE, 1)], name="b", offset=120, kits=((47, 18, -44), (42, 56, 38))
        ),
    ]
    assert points(draft_game("game", videos, GameSetup())) == {"red": 4, "blue": 0}


def test_a_misread_video_and_what_was_never_filmed_add_no_points():
    scores = [{0: (60, 64), 13: (62, 64)}, {0: (0, 0)}, {0: (70, 70)}]
    videos = [
        footage(
            [seen(10, "layup", MADE, 0)] * (not n),
            board(seconds, scores[n]),
            f"q{n}",
            60 * n,
            (WHITE, RED),
        )
        for n, seconds in enumerate((60, 10, 60))
    ]
    game = draft_game("game", videos, GameSetup())
    assert points(game) == {"white": 2, "red": 0}
    assert [(gap.video, gap.points) for gap in game.disagreements] == [("q2", 8), ("q2", 6)]


def test_the_end_that_a_team_attacks_names_it_until_the_ends_change():
    def half(first, left_kit):
        right = (25.6, 7.6)
        known = [
            seen(first + 10 * n, "layup", MISSED, left_kit ^ n % 2, at=right if n % 2 else PAINT)
            for n in range(6)
        ]
        return [*known, seen(first + 65, "layup", MADE, at=PAINT)]

    game = drafted(half(0, 0) + half(600, 1), board(700))
    assert [play.team for play in game.plays if play.is_basket] == ["white", "red"]


@pytest.mark.parametrize(
    ("court", "worth"), [(None, 2), ("nba", 2), ("fiba", 3), ("high_school", 3)]
)
def test_the_court_decides_what_seven_metres_are_worth(court, worth):
    assert drafted([seen(5, "jump_shot", at=(8.6, 7.6))], court=court).plays[0].points == worth
