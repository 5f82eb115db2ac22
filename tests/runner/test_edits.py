import os

import pytest

from courtside.basketball.events import Play
from courtside.corpus.captions import Captions
from courtside.exports.subtitles import write_all_formats
from courtside.runner.edits import keep_edits


@pytest.fixture
def results(tmp_path):
    folder = tmp_path / "results"
    plays = [Play(0.5, 1.5, "A player <b> scores.", 0.9, team="red")]
    write_all_formats(folder / "captions/q1.json", Captions("q1", 2, "geometry", plays))
    (folder / "report/media").mkdir(parents=True)
    for name in ("q1.mp4", "q1.jpg"):
        (folder / "report/media" / name).write_text("ours")
    return folder


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))
    later = path.stat().st_mtime + 60
    os.utime(path, (later, later))
    return path.read_text()


def kept(results):
    copies = keep_edits(results, ["q1", "q2"], results.with_name("edited"))
    return {copy.relative_to(results.parent).as_posix(): copy.read_text() for copy in copies}


def test_files_as_we_wrote_them_are_not_copied(results):
    assert kept(results) == {}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("captions/q1.srt", "scores", "misses"),
        ("captions/q1.vtt", "00:01.500", "00:01.900"),
        ("captions/q1.json", "red", "blue"),
        ("captions/q1.json", "{", "{{"),
        ("report/media/q1.jpg", "ours", "a team photo"),
    ],
)
def test_an_edited_file_is_copied_once(results, name, old, new):
    text = edit(path := results / name, old, new)
    assert kept(results)[f"edited/{path.name}"] == text
    assert kept(results) == {}


def test_a_second_edit_does_not_replace_the_first(results):
    first = edit(results / "captions/q1.srt", "scores", "misses")
    kept(results)
    second = edit(results / "captions/q1.srt", "misses", "dunks")
    assert kept(results) == {"edited-2/q1.srt": second}
    assert results.with_name("edited").joinpath("q1.srt").read_text() == first


def test_a_users_file_at_the_name_of_a_new_videos_output_is_copied(results):
    (results / "captions/q2.srt").write_text("mine")
    (results / "report/media/q2.mp4").write_text("mine too")
    assert kept(results) == {"edited/q2.srt": "mine", "edited/q2.mp4": "mine too"}
