import pytest

from courtside.corpus.game_files import find_games, read_setup
from courtside.errors import CourtsideError


def setup_of(folder, text, roster=None):
    (folder / "game.yaml").write_text(text, "utf-8-sig")
    if roster:
        (folder / "bulls.csv").write_text(roster, "utf-8-sig")
    return read_setup(folder / "game.yaml")


def test_numbers_and_names_stay_as_they_were_typed(tmp_path):
    setup = setup_of(
        tmp_path,
        "teams:\n  1860: {kit: Gray, roster: {00: No, 0: José, 08: Li}}\n"
        "  Suns:\ncourt: High School\n",
    )
    assert [(team.name, team.kit) for team in setup.teams] == [("1860", "grey"), ("Suns", None)]
    assert (setup.teams[0].roster, setup.court) == (
        {"00": "No", "0": "José", "8": "Li"},
        "high_school",
    )


@pytest.mark.parametrize(
    "roster",
    [
        "number,name\n23,Ada Stone\n#00,Kim Reed\n",
        "sep=;\r\nBulls, 2026\r\n\r\n"
        "No.;Pos;First Name;Last Name\r\n23.0;G;Ada;Stone\r\n00;F;Kim;Reed\r\n;;;\r\n",
    ],
)
def test_a_roster_may_be_a_spreadsheet(tmp_path, roster):
    [team] = setup_of(tmp_path, "teams: {Bulls: {roster: bulls.csv}}", roster).teams
    assert team.roster == {"23": "Ada Stone", "00": "Kim Reed"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("team: {}", "no key `team`.*Did you mean `teams`"),
        ("teams: {A: {colour: red}}", "team A: there is no key `colour`"),
        ("teams: {A: {kit: red}, B: {kit: red}}", "A and B both wear red"),
        ("teams: {A: {kit: maroon}}", "the kit is `maroon`"),
        ("teams: {A: , B: , C: }", "3 teams"),
        ("teams: [A, B]", "`name: value`"),
        ("teams: {A: {roster: {7: Kim, '7': Ada}}}", '"7" twice'),
        ("teams: {A: {roster: {7: Kim, 07: Ada}}}", "number 7 is both Kim and Ada"),
        ("teams: {A: {roster: {Kim: 7}}}", "`Kim` is no shirt number"),
        ("teams: {A: {roster: bulls.csv}}", "line 3: number 0 is both Kim and Ada.*00"),
        ("teams: {A: {roster: gone.csv}}", "gone.csv: No such file"),
        ("court: street", "the court is `street`"),
        ("teams: {A: , B: }\nscoreboard: [A, C]", "`scoreboard` lists the two"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(CourtsideError, match=cause):
        setup_of(tmp_path, text, "number,name\n0,Kim\n0,Ada\n")


def test_a_folder_with_a_game_file_is_one_game_in_the_order_of_its_names(tmp_path):
    (tmp_path / "final").mkdir()
    (tmp_path / "final/game.yaml").touch()
    names = {
        "c10": "final/clip 10.mp4",
        "c2": "final/clip 2.mp4",
        "deep": "final/q4/a.mp4",
        "final": "final.mp4",
    }
    games = find_games(tmp_path, names)
    assert games.pop("final").videos == ["final"]
    assert [game.videos for game in games.values()] == [["c2", "c10", "deep"]]
