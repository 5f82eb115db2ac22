import csv
from collections import Counter
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from toy_games import MADE, MISSED, TOP, drafted, seen

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.game import Game, GamePlay, Team
from courtside.corpus.english import read_facts
from courtside.exports.box_score import write_box_scores
from courtside.game.box_score import box_score
from courtside.game.commentary import commentate
from courtside.game.possessions import possessions

KINDS = [("jump_shot", 2), ("jump_shot", 3), ("layup", 2), ("free_throw", 1), ("shot", None)]
KINDS += [(action, None) for action in ("pass", "dribble", "rebound", "steal")]
FACTS = st.tuples(
    st.sampled_from(KINDS),
    st.sampled_from([*Outcome, None]),
    st.sampled_from(["white", "red", None]),
    st.sampled_from(["0", "00", "23", None]),
)


def game_of(facts):
    plays = []
    for n, ((action, points), outcome, team, number) in enumerate(facts):
        play = GamePlay(
            2 * n,
            2 * n + 1.5,
            "",
            None,
            Action(action),
            None,
            team,
            number=number,
            points=points,
            key=str(n),
        )
        plays.append(replace(play, outcome=outcome if play.is_shot else None))
    return Game("game", [], plays, [Team("white"), Team("red")])


@given(st.lists(FACTS, max_size=40))
def test_the_box_score_adds_up(facts):
    box = box_score(game := game_of(facts))
    for team, rows in box.items():
        total, plays = (
            rows.total.figures(),
            [p for p in game.plays if (p.team or "unknown") == team],
        )
        summed = sum((Counter(row.figures()) for row in rows.players.values()), Counter())
        assert +Counter(total) == summed
        assert total["points"] == sum(p.points or 2 for p in plays if p.outcome is MADE)
        assert (
            total["points"] == 2 * total["made"] + total["threes_made"] + total["free_throws_made"]
        )
        tried = (
            total["attempts"] + total["free_throws_attempts"] + total["shots_of_unknown_outcome"]
        )
        assert tried == sum(play.is_shot for play in plays)
        assert total["assists"] <= total["made"] <= total["attempts"]
        assert total["offensive_rebounds"] + total["defensive_rebounds"] <= total["rebounds"]
    steals, turnovers = (
        sum(r.total.figures()[name] for r in box.values()) for name in ("steals", "turnovers")
    )
    assert steals == turnovers == sum(play.action == "steal" for play in game.plays)
    assert [n for span in possessions(game.plays) for n in span] == list(range(len(facts)))


@given(st.lists(FACTS, max_size=20))
def test_commentary_is_repeatable_and_claims_only_the_record(facts):
    game = commentate(game_of(facts))
    assert commentate(game) == game
    for play in game.plays:
        action, outcome = read_facts(play.sentence.split(", assisted")[0])
        assert (action.family, outcome) == (play.family, play.outcome)
        assert play.sentence.startswith(f"Number {play.number} " if play.number else "A player ")
        assert ("three" in play.sentence) == (play.points == 3)


def test_a_known_stretch_gives_its_box_score(tmp_path):
    plays = [
        seen(0, "jump_shot", MISSED, 0, "0", TOP),
        seen(2, "rebound", kit=0, number="00"),
        seen(4, "pass", kit=0, number="00"),
        seen(6, "layup", MADE, 0, "0"),
        seen(12, "dribble", kit=1, number="5"),
        seen(14, "steal", kit=0),
        seen(16, "free_throw", MISSED, 0, "0"),
        seen(18, "rebound", kit=1, number="5"),
    ]
    write_box_scores(tmp_path / "box.csv", [game := drafted(plays)])
    with (tmp_path / "box.csv").open(encoding="utf-8-sig") as file:
        rows = {(r.pop("team"), r.pop("number") + r.pop("player")): r for r in csv.DictReader(file)}
    counts = {
        key: {k: int(v) for k, v in row.items() if v not in ("0", "game")}
        for key, row in rows.items()
    }
    assert counts["white", "0"] == {
        "points": 2,
        "made": 1,
        "attempts": 2,
        "threes_attempts": 1,
        "free_throws_attempts": 1,
    }
    assert counts["white", "00"] == {"offensive_rebounds": 1, "rebounds": 1, "assists": 1}
    assert counts["white", "unknown"] == {"steals": 1}
    assert (
        counts["red", "5"]
        == counts["red", "total"]
        == {"defensive_rebounds": 1, "rebounds": 1, "turnovers": 1}
    )
    assert [len(span) for span in possessions(game.plays)] == [4, 1, 2, 1]
