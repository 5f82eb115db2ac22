import csv
import os
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import av
import pytest
from footage import heard, previewed, with_beeps
from toy_games import MADE, seen, write_run
from toy_report import AWKWARD, GREY_A_SECOND, NAMES, TEAM, write_report
from typer.testing import CliRunner

from courtside.cli import app
from courtside.corpus.annotations import read_annotations
from courtside.game.record import read_game, write_game
from courtside.report.plays import read_games, read_plays, write_plays


@pytest.fixture(scope="module")
def run_folder(tmp_path_factory):
    return write_report(tmp_path_factory.mktemp("run") / "results").parents[2]


def export(folder, path, *options):
    return CliRunner().invoke(app, ["export", str(folder), "-o", str(path), *options])


def test_the_table_holds_no_formula_and_reads_back_as_annotations(run_folder, tmp_path):
    path = tmp_path / "plays.csv"
    assert export(run_folder, path).stdout.startswith("4 plays in")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert rows[2]["sentence"] == f"'{AWKWARD}"
    assert (rows[3]["action"], rows[3]["outcome"]) == ("jump_shot", "missed")
    assert [row["game"] for row in rows] == ["Round 3"] * 3 + ["second"]
    assert list(read_annotations(path)) == list(NAMES.values())


def test_a_filtered_table_is_annotated_only_where_no_play_was_left_out(run_folder, tmp_path):
    export(run_folder, path := tmp_path / "layups.csv", "--action=layup")
    assert read_annotations(path)[NAMES["first"]].stretches() == [(2, 3)]


def test_each_video_gets_a_sportscode_timeline(run_folder, tmp_path):
    export(run_folder, tmp_path / "plays.xml")
    assert {path.name for path in tmp_path.iterdir()} == {"plays-first.xml", "plays-second.xml"}
    _, layup, awkward = ElementTree.parse(tmp_path / "plays-first.xml").find("ALL_INSTANCES")
    fields = [layup.findtext(name) for name in ("ID", "start", "end", "code")]
    assert fields == ["2", "2.0", "3.0", "Layup"]
    labels = {tag.findtext("group"): tag.findtext("text") for tag in layup.iter("label")}
    assert (labels["Team"], labels["Outcome"]) == (TEAM, "made")
    assert awkward.findtext("label/text").split() == AWKWARD.split()


def test_highlights_show_the_chosen_seconds_of_videos_of_any_shape(run_folder, tmp_path):
    run = export(run_folder, path := tmp_path / "shots.mp4", "--action=shot", "--margin=0.5")
    assert "It has no sound" in run.stdout
    with av.open(path) as video:
        pictures = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    seconds = [picture[36, 64].mean() / GREY_A_SECOND for picture in pictures]
    assert len(seconds) == 120
    assert [seconds[n] for n in (0, 59, 60, 119)] == pytest.approx([1.5, 3.4, 2.5, 4.4], abs=0.12)
    assert pictures[-1][:, :20].max() < 10
    [subtitles] = read_annotations(path.with_suffix(".srt")).values()
    assert [(event.start, event.end) for event in subtitles.events] == [(0.5, 1.5), (2.5, 3.5)]


def test_highlights_keep_their_sound_after_a_silent_video(run_folder, tmp_path):
    results = shutil.copytree(run_folder / "results", tmp_path / "results")
    source = with_beeps(tmp_path / "second.mp4", [1, 3.2, 5], 6)
    previewed(source, results / "report/media/second.mp4", sound=True)
    export(tmp_path, path := tmp_path / "shots.mp4", "--action=shot", "--margin=0.5")
    beeps, seconds = heard(path)
    assert beeps == pytest.approx([2.7], abs=0.01)
    assert seconds == pytest.approx(4, abs=0.03)


def test_plays_whose_margins_meet_are_shown_once(run_folder, tmp_path):
    export(run_folder, path := tmp_path / "all.mp4", "--search=Q1")
    with av.open(path) as video:
        assert video.streams.video[0].frames == 6 * 30


def test_mistakes_are_explained_and_nothing_is_written_over(run_folder, tmp_path):
    (mine := tmp_path / "plays.csv").write_text("corrected")
    for arguments, message in [
        ((run_folder, mine), "exists. Choose another name"),
        ((run_folder, tmp_path / "plays.pdf"), "must end in .csv"),
        ((tmp_path, mine), "holds no report"),
        ((run_folder, mine, "--team=Bulls"), f"Teams: {TEAM}, red"),
    ]:
        assert message in str(export(*arguments).exception)
    assert mine.read_text() == "corrected"
    assert export(run_folder, mine, "--force").exit_code == 0


@pytest.fixture
def match(tmp_path):
    write_run(tmp_path, {"q1": [seen(5, "layup", MADE, 0, "9")]}, 10, pictures=False)
    return tmp_path


@pytest.mark.parametrize("has_report", [True, False])
def test_games_that_were_made_after_the_report_or_without_one_are_exported(match, has_report):
    game = read_game(record := match / "results/games/match.json")
    write_game(record, replace(game, plays=[replace(game.plays[0], player="Nikola Vučević")]))
    os.utime(match / "results/report/plays.json", (0, 0))
    shutil.copy(record, record.with_name("match copy.json"))
    if not has_report:
        shutil.rmtree(match / "results/report")
    assert export(match, match / "his.csv", "--player=vucevic").stdout.startswith("1 play in")
    export(match, table := match / "box.csv", "--box-score")
    assert table.read_text("utf-8").count("Nikola Vučević") == 1


def test_a_game_that_the_annotations_name_keeps_that_name_in_newer_records(match):
    report = match / "results/report"
    named = [replace(video, part_of="Cup final") for video in read_plays(report)]
    write_plays(report, named, read_games(report))
    os.utime(report / "plays.json", (0, 0))
    export(match, table := match / "all.csv")
    assert [row["game"] for row in csv.DictReader(table.open(encoding="utf-8-sig"))] == [
        "Cup final"
    ]


def test_a_report_that_was_passed_on_is_exported_alone(match):
    copy = shutil.copytree(match / "results/report", match / "sent/pages")
    assert export(copy, match / "all.csv").stdout.startswith("1 play in")


@pytest.mark.parametrize("option", ["--player=09", "--player=#9", "--team=White"])
def test_a_filter_may_be_written_as_people_write_it(match, option):
    assert export(match, match / "his.csv", option).stdout.startswith("1 play in")
