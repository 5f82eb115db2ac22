"""The folder of games' records."""

import shutil
from types import SimpleNamespace

from toy_games import MADE, board, drafted, footage, seen, write_run

from courtside.basketball.game import GameSetup
from courtside.corpus.corrections import by_video
from courtside.game.assembly import draft_game
from courtside.game.record import read_game, remove_replaced, write_game
from courtside.report.summary import summarise
from courtside.stages.game import game as game_stage


def test_a_record_goes_only_when_its_video_is_in_another_game(tmp_path):
    for game, video in {"q1": "q1", "match": "q1", "elsewhere": "q9"}.items():
        record = draft_game(game, [footage([], name=video)], GameSetup())
        write_game(tmp_path / f"{game}.json", record)
    shutil.copy(tmp_path / "q1.json", tmp_path / "copy.json")
    (tmp_path / "notes.json").write_text('["mine"]')
    remove_replaced(tmp_path, {"q1": "match"})
    assert {path.stem for path in tmp_path.iterdir()} == {"match", "elsewhere", "copy", "notes"}


def test_a_run_of_games_alone_prints_where_the_scoreboard_disagrees(tmp_path):
    scores = board(120, {0: (0, 0), 13: (2, 0), 70: (7, 0)}, hidden=[(40, 70)])
    write_game(path := tmp_path / "games/game.json", drafted([seen(10, "layup", MADE, 0)], scores))
    assert "q1: At 70 s, the scoreboard shows 5 points" in summarise(tmp_path, {path})


def test_a_video_whose_name_is_no_unicode_has_a_record_that_can_be_corrected(tmp_path):
    write_run(tmp_path, {"q1": [seen(5, "layup", MADE, 0)]}, 10, pictures=False)
    names, path = {"q1": "caf\udce9.mp4"}, tmp_path / "game.json"
    game_stage(names, tmp_path / "results/features", path)
    [video] = read_game(path).videos
    assert video.name == "caf?.mp4"
    assert by_video([SimpleNamespace(video=video.name)], names).keys() == {"q1"}
