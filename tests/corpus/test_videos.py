import logging
import re
import shutil

import numpy as np
import pytest

from courtside.cache.store import Header, write_cache
from courtside.corpus.inventory import Inventory
from courtside.corpus.manifest import VideoRow, read_manifest, write_manifest
from courtside.corpus.videos import ID_PATTERN, find_videos
from courtside.errors import CourtsideError

AWKWARD = [
    "Q1 v2.final.mp4", "game (1).MOV", "a{b}.mp4", "-x.mp4", "it's.mp4", "比赛.mp4", "001.mp4",
    "a.mp4", "a.mov", "B.mkv", "deep/b.webm", "one/q.ts", "two/q.ts", "con.avi", "🏀.MTS", "x.VOB",
]  # fmt: skip


def make(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)


def run(videos, results):
    """What a run does up to its manifest. Returns each id's path."""
    inventory = Inventory.take(videos, results)
    inventory.check_may_replace(results)
    inventory.write(results)
    for video, content in inventory.fingerprints.items():
        header = Header(content, 64, 36, 0, 10)
        with write_cache(results / f"features/{video}/frames.h5", header, np.zeros(0)):
            pass
    rows = (VideoRow(video, name, 1, "ok", "") for video, name in inventory.names.items())
    write_manifest(results / "videos.tsv", rows)
    return inventory.names


@pytest.fixture(params=["with an inventory", "of format 1"])
def finished(request, tmp_path):
    make(tmp_path / "clips", ["q1.mp4", "q2.mp4", "game (1).MOV"])
    names = run(tmp_path / "clips", tmp_path / "results")
    if request.param == "of format 1":
        (tmp_path / "results/.videos.json").unlink()
    return names


def test_every_video_gets_its_own_safe_id_and_other_files_are_ignored(tmp_path):
    make(tmp_path, [*AWKWARD, ".DS_Store", "._a.mp4", "notes.txt", ".trash/old.mp4"])
    names = Inventory.take(tmp_path).names
    assert sorted(names.values()) == sorted(AWKWARD)
    assert len({video.lower() for video in names}) == len(AWKWARD)
    assert all(re.fullmatch(ID_PATTERN, video) for video in names)
    assert names["001"] == "001.mp4"
    assert any(video.startswith("q1-v2-final-") for video in names)


def test_no_id_changes_as_namesakes_come_and_go(finished, tmp_path):
    clips, results = tmp_path / "clips", tmp_path / "results"
    make(clips, ["g2/q1.mp4", "Q2.mov", "g2/game (1).MOV"])
    shutil.copy(clips / "q2.mp4", clips / "g2")
    crowded = run(clips, results)
    assert finished.items() < crowded.items()
    assert len(crowded) == 7
    (clips / "q1.mp4").unlink()
    assert run(clips, results).items() == crowded.items() - {("q1", "q1.mp4")}


def test_ids_follow_videos_to_another_folder(finished, tmp_path):
    (tmp_path / "season").mkdir()
    (tmp_path / "clips").rename(tmp_path / "season/g1")
    make(tmp_path / "season", ["g0/q1.mp4"])
    names = run(tmp_path / "season", tmp_path / "results")
    assert {video: f"g1/{name}" for video, name in finished.items()}.items() < names.items()


@pytest.mark.parametrize("other", ["other", "other/q1.mp4"])
def test_other_videos_are_refused_the_same_results(finished, tmp_path, other):
    make(tmp_path, ["other/q1.mp4"])
    with pytest.raises(CourtsideError, match=r"results of other videos .*q2\.mp4.* with -o"):
        run(tmp_path / other, tmp_path / "results")
    assert run(tmp_path / "clips", tmp_path / "results") == finished


def test_a_folder_that_shares_one_video_is_still_another_folder(tmp_path):
    make(tmp_path / "first", ["intro.mp4", "q1.mp4"])
    make(tmp_path / "second", ["intro.mp4", "q2.mp4"])
    run(tmp_path / "first", tmp_path / "results")
    with pytest.raises(CourtsideError, match=r"other videos \(q1\.mp4\)"):
        run(tmp_path / "second", tmp_path / "results")


def test_our_outputs_and_looping_links_inside_the_folder_add_nothing(tmp_path):
    make(tmp_path, ["a.mp4", "results/final.mp4"])
    make(tmp_path / "old/results", ["videos.tsv", "features/a/frames.h5", "overlays/a.mp4"])
    make(tmp_path / "shared", ["plays.json", "index.html", "media/a.mp4"])
    (tmp_path / "again").symlink_to(tmp_path)
    assert list(find_videos(tmp_path)) == ["a.mp4", "results/final.mp4"]


def test_a_large_file_that_is_passed_over_is_named(tmp_path, caplog):
    make(tmp_path, ["a.mp4", "notes.txt"])
    with (tmp_path / "game.xyz").open("wb") as file, caplog.at_level(logging.WARNING):
        file.truncate(10**8)
        find_videos(tmp_path)
    assert caplog.messages == ["Passed over, with no video's ending: game.xyz."]


def test_a_folder_without_videos_is_refused(tmp_path):
    with pytest.raises(CourtsideError, match="holds no videos"):
        find_videos(tmp_path)


def test_the_manifest_keeps_any_name_and_holds_no_formula(tmp_path):
    rows = [VideoRow("x", name, 1.5, "ok", "") for name in ("=SUM(A1).mp4", 'a\t"b"\n比.mp4')]
    write_manifest(tmp_path / "videos.tsv", rows)
    assert read_manifest(tmp_path / "videos.tsv") == rows
    assert "\t=" not in (tmp_path / "videos.tsv").read_text()
