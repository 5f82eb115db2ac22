"""An export that is edited as a spreadsheet, and laid on the same or on other plays."""

import csv
import io
import re

import pytest
from toy_games import MADE, MISSED, PAINT, TOP, board, drafted, seen

from courtside.basketball.game import Team
from courtside.corpus.annotations import read_annotations
from courtside.corpus.corrections import read_corrections
from courtside.errors import CourtsideError
from courtside.exports.selection import Search, Selection
from courtside.exports.table import write_table
from courtside.game.box_score import box_score
from courtside.stages.game import corrected

TEAMS = [Team("white", "Bulls", {"23": "Ada Stone", "00": "Kim Reed"}), Team("red", "Suns")]
PLAYS = [
    seen(4, "pass", kit=0, number="00"),
    seen(10, "jump_shot", MISSED, 0, "23", TOP),
    seen(20, "layup", MADE, 1, at=PAINT),
]
DRAFT = drafted(PLAYS, teams=TEAMS)


@pytest.fixture
def sheet(tmp_path):
    """Writes the export with these changes by row, and more rows."""

    def write(changes=None, *more, game=DRAFT):
        write_table(
            path := tmp_path / "corrections.csv", Selection(game.videos_plays(), Search(), {})
        )
        rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
        rows = [row | (changes or {}).get(n, {}) for n, row in enumerate(rows)]
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            (table := csv.DictWriter(file, rows[0])).writeheader()
            table.writerows([*rows, *({"video": "q1.mp4"} | row for row in more)])
        return path

    return write


def test_an_untouched_export_changes_nothing_and_pins_nothing(sheet):
    assert corrected(DRAFT, path := sheet()) == DRAFT
    better = drafted([seen(10.2, "jump_shot", MADE, 0)], teams=TEAMS)
    assert corrected(better, path) == better


def test_rows_change_add_and_remove_plays_and_sentences_follow(sheet):
    added = {"start": 30, "end": 31, "action": "Free throw", "outcome": "made", "team": "red"}
    path = sheet({1: {"outcome": "made"}, 2: {"action": "none"}}, added)
    _, three, free_throw = corrected(DRAFT, path).plays
    assert re.fullmatch(
        r"Stone \(23\) (hits|makes|scores with) a three from the top of the arc\.", three.sentence
    )
    assert (free_throw.team, free_throw.points, free_throw.source) == ("Suns", 1, "corrected")


@pytest.mark.parametrize(
    ("told", "changes", "actions"),
    [
        (MADE, {0: {"outcome": "missed"}}, ["layup", "rebound"]),
        (MADE, {0: {"number": "23"}}, ["layup"]),
        (MADE, {0: {"action": "none"}}, []),
        (MISSED, {0: {"outcome": "made"}}, ["layup"]),
        (MISSED, {0: {"outcome": "made"}, 1: {"number": "5"}}, ["layup", "rebound"]),
    ],
)
def test_a_rebound_follows_its_shots_corrected_outcome(sheet, told, changes, actions):
    draft = drafted([seen(10, "layup", told, 0), seen(12, "rebound", kit=1)], teams=TEAMS)
    plays = corrected(draft, sheet(changes, game=draft)).plays
    assert [play.action for play in plays] == actions
    assert all(play.sentence for play in plays)


def test_an_added_basket_replaces_the_one_that_only_the_scoreboard_showed(sheet):
    draft = drafted(PLAYS[:1], board(90, {0: (0, 0), 60: (2, 0)}), teams=TEAMS)
    added = {"start": 53, "end": 54.5, "action": "layup", "outcome": "made", "team": "Bulls"}
    _, basket = corrected(draft, sheet({}, added, game=draft)).plays
    assert (basket.start, basket.source) == (53, "corrected")


@pytest.mark.parametrize(("times", "assists"), [({}, 0), ({"start": 55, "end": 56.5}, 1)])
def test_a_basket_from_the_scoreboard_gets_an_assist_only_once_it_is_timed(sheet, times, assists):
    draft = drafted([seen(53, "pass", kit=0)], board(90, {0: (0, 0), 60: (2, 0)}), teams=TEAMS)
    game = corrected(draft, sheet({1: {"team": "Bulls", "number": "23"} | times}, game=draft))
    assert box_score(game)["Bulls"].total.figures()["assists"] == assists


def test_a_copied_row_adds_a_play_and_leaves_its_original(sheet):
    path = sheet()
    row = path.read_text("utf-8-sig").splitlines()[3].replace(",20,21.5,", ",40,41.5,")
    path.write_text(f"{path.read_text('utf-8-sig')}{row}\n", "utf-8")
    assert [play.start for play in corrected(DRAFT, path).plays] == [4, 10, 20, 40]


def test_0_can_be_told_from_00_and_a_kit_is_found_by_a_near_colour(sheet):
    first, second, _ = corrected(DRAFT, sheet({0: {"number": "#0"}, 1: {"team": "orange"}})).plays
    assert (first.number, first.player, second.team) == ("0", None, "Suns")


def test_a_users_sentence_stays_and_number_and_name_follow_each_other(sheet):
    words = "=Reed <b>dishes</b>"
    path = sheet({0: {"sentence": words, "number": "23"}, 1: {"player": "kim reed"}})
    first, second, _ = corrected(DRAFT, path).plays
    assert (first.sentence, first.player) == (words, "Ada Stone")
    assert (second.number, second.player) == ("00", "Kim Reed")


def test_corrections_find_their_plays_under_another_model_or_are_kept_and_shown(sheet):
    path = sheet({0: {"action": "none"}, 1: {"start": 13, "end": 14}, 2: {"outcome": "missed"}})
    other = drafted([seen(10.7, "layup", MISSED, 1)], teams=TEAMS)
    game = corrected(other, path)
    assert [(p.start, p.action, p.outcome) for p in game.plays] == [
        (13, "jump_shot", MISSED),
        (20, "layup", MISSED),
    ]
    assert [note[:6] for _, note in game.unmatched] == ["Line 2", "Line 4"]


def test_an_export_of_corrected_plays_gives_them_again_and_is_training_data(sheet):
    added = {"start": 30, "end": 31, "action": "steal", "team": "Suns"}
    game = corrected(DRAFT, sheet({1: {"outcome": "made", "start": 9}}, added))
    path = sheet(game=game)
    assert corrected(DRAFT, path) == game
    [annotation] = read_annotations(path).values()
    assert [event.facts for event in annotation.events] == [play.facts for play in game.plays]


def test_a_correction_against_the_scoreboard_holds_and_the_difference_is_told(sheet):
    draft = drafted(PLAYS, board(60, {0: (0, 0), 23: (0, 2)}), teams=TEAMS)
    game = corrected(draft, sheet({1: {"outcome": "made"}, 2: {"outcome": "missed"}}, game=draft))
    assert [(gap.team, gap.points) for gap in game.disagreements] == [("Suns", 2), ("Bulls", -3)]


def as_european_excel(text):
    rows = [
        [
            re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", re.sub(r"^(\d+)\.0$|^0(0)$", r"\1\2", cell))
            for cell in row
        ]
        for row in csv.reader(io.StringIO(text))
    ]
    csv.writer(saved := io.StringIO(), delimiter=";").writerows(
        [*([*row, ""] for row in rows), [""] * 21]
    )
    return saved.getvalue()


@pytest.mark.parametrize(
    "resave", [as_european_excel, lambda text: "\n" + text.replace("video,", " Video ,", 1)]
)
def test_a_file_as_spreadsheets_save_it_gives_the_same_game(sheet, resave):
    clean = corrected(DRAFT, path := sheet({1: {"outcome": "made"}}))
    path.write_text(resave(path.read_text("utf-8-sig")), "utf-8", newline="")
    facts = [[play.as_play() for play in game.plays] for game in (clean, corrected(DRAFT, path))]
    assert facts[0] == facts[1]


def test_a_few_typed_columns_change_only_their_facts(tmp_path):
    (path := tmp_path / "c.csv").write_text("video,start,end,outcome\nq1,0:10,0:11.5,Made\n")
    shot = corrected(DRAFT, path).plays[1]
    assert (shot.outcome, shot.player, shot.position) == (MADE, "Ada Stone", TOP)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"end": 1}, "ends .* before it starts"),
        ({"outcome": "maybe"}, "`maybe`"),
        ({"points": 4}, "1, 2 or 3"),
        ({"number": "two"}, "no shirt number"),
        ({"team": "Lakers"}, "Bulls and Suns"),
        ({"x": ""}, "both x and y"),
        ({"video": ""}, "no video"),
    ],
)
def test_a_row_that_makes_no_sense_is_named_by_its_line(sheet, changes, cause):
    with pytest.raises(CourtsideError, match=f"corrections.csv, line 3: .*{cause}"):
        corrected(DRAFT, sheet({1: changes}))


def test_two_rows_for_one_play_are_refused(sheet):
    path = sheet({1: {"outcome": "made"}}, {"start": 10, "end": 11.5, "action": "none"})
    assert len(read_corrections(path)) == 4
    with pytest.raises(CourtsideError, match="line 5: line 3 corrects the same play"):
        corrected(DRAFT, path)
