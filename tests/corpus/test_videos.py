import re

import pytest

from courtside.corpus.manifest import VideoRow, read_manifest, write_manifest
from courtside.corpus.videos import ID_PATTERN, find_videos
from courtside.errors import CourtsideError

AWKWARD = [
    "Q1 v2.final.mp4", "game (1).MOV", "a{b}.mp4", "-x.mp4", "it's.mp4", "比赛.mp4", "001.mp4",
    "a.mp4", "a.mov", "B.mkv", "deep/b.webm", "one/q.ts", "two/q.ts", "con.avi", "🏀.MTS", "x.ogv",
]  # fmt: skip


def make(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_every_video_gets_its_own_safe_id_and_other_files_are_ignored(tmp_path):
    make(tmp_path, [*AWKWARD, ".DS_Store", "._a.mp4", "notes.txt", ".trash/old.mp4"])
    videos = find_videos(tmp_path)
    assert sorted(videos.values()) == sorted(tmp_path / name for name in AWKWARD)
    assert len({video.lower() for video in videos}) == len(AWKWARD)
    assert all(re.fullmatch(ID_PATTERN, video) for video in videos)
    assert videos["001"].name == "001.mp4"
    assert any(video.startswith("q1-v2-final-") for video in videos)


def test_ids_survive_a_move_and_new_neighbours(tmp_path):
    make(tmp_path, ["before/game (1).MOV", "before/a.mp4"])
    make(tmp_path, ["after/2024/game (1).MOV", "after/a.mp4", "after/game (2).MOV"])
    assert set(find_videos(tmp_path / "before")) < set(find_videos(tmp_path / "after"))


def test_results_and_looping_links_inside_the_folder_add_nothing(tmp_path):
    make(tmp_path, ["a.mp4", "results/overlays/a.mp4"])
    (tmp_path / "again").symlink_to(tmp_path)
    assert find_videos(tmp_path, skip=tmp_path / "results") == {"a": tmp_path / "a.mp4"}


def test_a_folder_without_videos_is_refused(tmp_path):
    with pytest.raises(CourtsideError, match="holds no videos"):
        find_videos(tmp_path)


def test_the_manifest_keeps_any_name_and_holds_no_formula(tmp_path):
    rows = [VideoRow("x", name, 1.5, "ok", "") for name in ("=SUM(A1).mp4", 'a\t"b"\n比.mp4')]
    write_manifest(tmp_path / "videos.tsv", rows)
    assert read_manifest(tmp_path / "videos.tsv") == rows
    assert "\t=" not in (tmp_path / "videos.tsv").read_text()
