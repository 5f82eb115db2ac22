"""What the report's folder holds after a rerun, and after a write that failed."""

import shutil

import pytest
from disks import full_disk
from footage import previewed, with_beeps
from toy_report import PLAYS, make_report, write_report
from typer.testing import CliRunner

from courtside.cli import app
from courtside.corpus.captions import Captions
from courtside.corpus.manifest import read_manifest, write_manifest
from courtside.errors import CourtsideError
from courtside.exports.subtitles import write_all_formats
from courtside.report.summary import summarise


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return write_report(tmp_path_factory.mktemp("results")).parents[1]


@pytest.fixture
def results(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "results")


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_removed_video_leaves_the_report_and_a_users_files_stay(results):
    mine = ["media/logo.jpg", "media/talk.mp4", "media/talk.overlay.mp4", "videos/notes.html"]
    for name in mine:
        (results / "report" / name).write_text("mine")
    write_manifest(results / "videos.tsv", read_manifest(results / "videos.tsv")[:-1])
    make_report(results)
    assert {name for name in contents(results / "report") if "/" in name} == {
        *mine,
        *["media/first.mp4", "media/first.jpg", "media/first.tracks.js", "videos/first.html"],
    }


def test_the_summary_says_whether_the_folder_holds_sound(results):
    index = results / "report/index.html"
    assert summarise(results, {index}).endswith("a copy of each video (2), without sound.")
    source = with_beeps(results / "loud.mp4", [0.2], 1)
    previewed(source, results / "report/media/second.mp4", sound=True)
    assert "(2), 1 with sound" in summarise(results, {index})


def export(results, path):
    arguments = ["export", str(results), "-o", str(path), "--force", "--action=shot", "--margin=0"]
    CliRunner().invoke(app, arguments, catch_exceptions=False)


WRITERS = {
    "report": lambda results, folder: make_report(results, folder),
    "captions": lambda _, folder: write_all_formats(
        folder / "a.json", Captions("a", 6, "toy", PLAYS["first"])
    ),
    "csv": lambda results, folder: export(results, folder / "a.csv"),
    "xml": lambda results, folder: export(results, folder / "a.xml"),
    "mp4": lambda results, folder: export(results, folder / "a.mp4"),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_failed_write_is_named_and_a_rerun_mends_it(finished, tmp_path, write):
    write(finished, tmp_path / "clean")
    clean = contents(tmp_path / "clean")
    sizes = sorted(map(len, clean.values()))
    for room in {0, sizes[0] // 2, sizes[len(sizes) // 2] - 1, sizes[-1] - 1}:
        folder = tmp_path / str(room)
        with full_disk(room), pytest.raises(CourtsideError) as failure:
            write(finished, folder)
        assert any(f"{folder / name} could not" in str(failure.value) for name in clean)
        assert contents(folder).items() < clean.items()
        write(finished, folder)
        assert contents(folder) == clean
