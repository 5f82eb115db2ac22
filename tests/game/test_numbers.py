"""A play's number, from its votes, the roster and the team's other plays."""

import numpy as np
import pytest
from toy_games import MADE, drafted, seen

from courtside.basketball.game import Team

TEAMS = [
    Team("white", "Bulls", {"23": "Ada Stone", "7": "Kim Reed"}),
    Team("red", "Suns", {"9": "Jo Park", "15": "Lee Ash", "52": "Max Roe"}),
]
FOUR = "3 12 23 44"


def number_among(play, *others):
    """Each other is a pass in the same kit: its time, its number and the teammates'."""
    passes = [seen(time, "pass", None, 0, number, beside=beside) for time, number, beside in others]
    game = drafted(sorted([play, *passes], key=lambda sighting: sighting.play.start))
    return next(play.number for play in game.plays if play.is_shot)


@pytest.mark.parametrize(
    ("votes", "kit", "who"),
    [
        ({"23": 5, "28": 4}, 0, ("Bulls", "23", "Ada Stone")),
        ({"23": 5, "7": 4}, 0, ("Bulls", None, None)),
        ({"23": 0.3}, 0, ("Bulls", None, None)),
        ({"23": 0.5}, 0, ("Bulls", "23", "Ada Stone")),
        ({"55": 0.5}, 0, ("Bulls", None, None)),
        ({"2": 5, "23": 2}, 0, ("Bulls", "23", "Ada Stone")),
        ({"9": 6}, None, ("Suns", "9", "Jo Park")),
        ({"55": 30}, 0, ("Bulls", "55", None)),
    ],
)
def test_a_roster_narrows_the_number_and_gives_the_name(votes, kit, who):
    [play] = drafted([seen(5, "layup", MADE, kit, votes)], teams=TEAMS).plays
    assert (play.team, play.number, play.player) == who


@pytest.mark.parametrize(
    ("votes", "number"),
    [({"35": 5, "3": 3}, "35"), ({"35": 5, "8": 3}, None), ({"35": 3, "3": 5}, None)],
)
def test_half_of_a_number_is_no_vote_against_it(votes, number):
    [play] = drafted([seen(5, "layup", MADE, 0, votes)]).plays
    assert play.number == number


@pytest.mark.parametrize(("beside", "number"), [("", None), ("52", "15"), ("15", "52")])
def test_a_digit_of_two_listed_numbers_is_that_which_no_teammate_wears(beside, number):
    [play] = drafted([seen(5, "layup", MADE, 1, "5", beside=beside)], teams=TEAMS).plays
    assert play.number == number


def test_a_player_whom_the_roster_lacks_is_not_half_of_a_teammate():
    plays = [seen(5, "pass", None, 0, "23", beside="3"), seen(30, "layup", MADE, 0, "3")]
    named = [(play.number, play.player) for play in drafted(plays, teams=TEAMS).plays]
    assert named == [("23", "Ada Stone"), ("3", None)]


def test_a_number_that_a_teammate_shows_too_is_left_out():
    assert number_among(seen(50, "layup", MADE, 0, "23", beside="23 44")) is None


@pytest.mark.parametrize(
    ("others", "number"),
    [
        ([(40, "35", FOUR), (60, "3", "35")], "35"),
        ([(30, "35", "3 12"), (40, "23", "35 44"), (60, "35", "")], "35"),
        ([(40, "35", FOUR)], None),
        ([(40, "35", FOUR), (115, "35", FOUR)], None),
        ([(40, "35", FOUR), (60, "8", FOUR), (70, "35", "8")], None),
        ([(40, "28", "3 12 44"), (60, "28", "3 12 44")], None),
        ([(20, "52", FOUR), *((time, "35", FOUR) for time in (25, 30, 40, 60, 70, 80))], "35"),
    ],
    ids=[
        "all five",
        "in parts",
        "only before",
        "long after",
        "a substitute",
        "a misread 23",
        "stray",
    ],
)
def test_an_unread_player_is_the_fifth_of_the_lineup(others, number):
    assert number_among(seen(50, "layup", MADE, 0, beside=FOUR), *others) == number


@pytest.mark.parametrize(
    ("kit", "read", "beside", "number"),
    [(0, "5", FOUR, "35"), (0, "8", FOUR, "8"), (0, None, "3 12 23", None), (1, None, FOUR, None)],
)
def test_the_lineup_completes_a_digit_but_overrules_and_guesses_nothing(kit, read, beside, number):
    shot = seen(50, "layup", MADE, kit, read, beside=beside)
    assert number_among(shot, (40, "35", FOUR), (60, "35", FOUR)) == number


def test_a_digit_that_has_shown_beside_a_number_is_not_its_half():
    shot = seen(50, "layup", MADE, 0, "5", beside=FOUR)
    assert number_among(shot, (40, "35", FOUR), (45, "35", "5"), (60, "35", FOUR)) == "5"


@pytest.mark.parametrize(
    ("votes", "beside", "number"),
    [
        ({"35": 0.2}, "3 12 23", "35"),
        ({"5": 0.3, "35": 0.1}, "3 12 23", "35"),
        ({"35": 0.2}, "3 12", None),
        ({"36": 0.2}, "3 12 23", None),
        ({"35": 0.2, "44": 0.15}, "3 12 23", None),
    ],
)
def test_a_glimpse_chooses_between_the_last_two_of_the_lineup(votes, beside, number):
    others = ((time, "35", FOUR) for time in (20, 30, 40, 60, 70, 80))
    assert number_among(seen(50, "layup", MADE, 0, votes, beside=beside), *others) == number


def test_a_glimpse_shows_that_the_fifth_player_is_still_on_court():
    shot = seen(50, "layup", MADE, 0, {"35": 0.1}, beside=FOUR)
    assert number_among(shot, (40, "35", FOUR)) == "35"


@pytest.mark.parametrize(
    ("votes", "beside", "number"),
    [({"5": 6, "15": 0.3}, "", "15"), ({"5": 6}, "", "5"), ({"5": 6, "15": 0.3}, "5", "5")],
)
def test_a_digit_is_half_of_a_glimpsed_number_unless_both_play(votes, beside, number):
    assert number_among(seen(50, "layup", MADE, 0, votes), (40, "15", beside)) == number


@pytest.mark.parametrize("seed", range(5))
def test_through_substitutions_the_lineup_names_more_players_and_none_wrongly(seed):
    rng, squad = np.random.default_rng(seed), list(map(str, range(20, 30)))
    sightings, truth = [], []
    for time in range(0, 1200, 4):
        if time % 120 == 0:
            out, substitute = rng.integers(5), rng.integers(5, 10)
            squad[out], squad[substitute] = squad[substitute], squad[out]
        five = rng.permutation(squad[:5]).tolist()
        player, *others = (number if rng.random() < 0.75 else "" for number in five)
        sightings.append(seen(time, "pass", None, 0, player or None, beside=" ".join(others)))
        truth.append(five[0])
    named = [play.number for play in drafted(sightings).plays]
    assert all(number in (None, true) for number, true in zip(named, truth, strict=True))
    assert sum(map(bool, named)) > sum(bool(sighting.numbers) for sighting in sightings)
