import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from courtside.basketball.events import Event
from courtside.corpus.annotations import Annotation
from courtside.corpus.splits import check_lengths, gather_annotations, make_splits
from courtside.errors import CourtsideError
from courtside.settings.data import SplitFiles, SplitSettings

SHOT = (Event(0, 1, "He shoots."),)


def write(path, splits):
    entries = {key: {"timestamps": [], "sentences": [], "split": s} for key, s in splits.items()}
    path.write_text(json.dumps(entries))
    return path


@settings(max_examples=30)
@given(st.lists(st.integers(0, 7), min_size=1, max_size=40), st.integers(0, 99))
def test_drawn_splits_cover_all_videos_and_keep_each_game_together(games, seed):
    annotations = {f"v{n}": Annotation(SHOT, game=f"g{game}") for n, game in enumerate(games)}
    splits = make_splits(annotations, SplitSettings(), seed)
    assert sorted(video for part in splits.values() for video in part) == sorted(annotations)
    by_split = [{annotations[video].game for video in part} for part in splits.values()]
    assert sum(map(len, by_split)) == len(set(games))
    assert sum(map(bool, splits.values())) == min(len(set(games)), 3)
    assert splits["train"]
    assert make_splits(dict(reversed(annotations.items())), SplitSettings(), seed) == splits


def test_shares_are_met_and_the_seed_matters():
    annotations = {f"v{n}": Annotation(SHOT) for n in range(40)}
    splits = make_splits(annotations, SplitSettings(), 0)
    assert [len(part) for part in splits.values()] == [26, 6, 8]
    assert make_splits(annotations, SplitSettings(), 1) != splits


def test_stated_splits_are_kept(tmp_path):
    path = write(tmp_path / "a.json", {"a": "Training", "b": "val", "c": "test", "d": "train"})
    annotations = gather_annotations(path, {key: f"{key}.mp4" for key in "abcd"})
    splits = make_splits(
        {video: by_file[0] for video, by_file in annotations.items()}, SplitSettings(), 0
    )
    assert splits == {"train": ["a", "d"], "validation": ["b"], "test": ["c"]}


def test_validation_that_stands_in_for_test_does_not_choose_the_checkpoint():
    annotations = {key: Annotation(SHOT, split="train") for key in "abcdef"}
    splits = make_splits(
        annotations | {"z": Annotation(SHOT, split="validation")}, SplitSettings(), 0
    )
    assert splits["test"] == ["z"]
    assert len(splits["validation"]) == 1
    assert set(splits["validation"]) < set("abcdef")


def test_a_game_with_a_stated_test_video_keeps_its_unassigned_videos_out_of_training():
    annotations = {key: Annotation(SHOT, game=key) for key in "abcdef"}
    annotations |= {
        "y": Annotation(SHOT, game="final"),
        "z": Annotation(SHOT, None, "test", "final"),
    }
    assert make_splits(annotations, SplitSettings(), 0)["test"] == ["y", "z"]


def test_keys_match_ids_file_names_and_paths(tmp_path):
    names = {
        "a": "a.mp4",
        "v_b": "v_b.mkv",
        "q-1f": "x/Q1 (2).MOV",
        "r-1": "1/r.ts",
        "r-2": "2/r.ts",
    }
    path = write(tmp_path / "a.json", dict.fromkeys(["v_a", "b", "Q1 (2)", "2/r.ts", "gone"]))
    assert list(gather_annotations(path, names)) == ["a", "v_b", "q-1f", "r-2", "gone"]


def test_a_video_in_training_and_test_is_refused_by_name(tmp_path):
    files = SplitFiles(
        train=write(tmp_path / "train.json", {"clip": None}),
        test=write(tmp_path / "test.json", {"v_clip.mp4": None}),
    )
    with pytest.raises(CourtsideError, match="clip is in both the train and the test split"):
        gather_annotations(files, {"clip": "clip.mp4"})


def games(folder, rows):
    lines = ["video,text,game,split", *(f"{video},A pass.,{rest}" for video, rest in rows.items())]
    (folder / "a.csv").write_text("\n".join(lines), "utf-8")
    return gather_annotations(folder / "a.csv", {video: f"{video}.mp4" for video in rows})


def test_spellings_of_a_game_are_one_game_and_stay_in_one_split(tmp_path):
    rows = {"a": "Coupe \xe9t\xe9,", "b": "COUPE  E\u0301TE\u0301,test", "c": "coupe \xe9t\xe9,"}
    assert {by_file[0].game for by_file in games(tmp_path, rows).values()} == {"Coupe \xe9t\xe9"}
    with pytest.raises(
        CourtsideError, match=r"both the test split \(b\) and the train split \(c\)"
    ):
        games(tmp_path, rows | {"c": rows["c"] + "train"})


def test_subtitles_are_matched_by_the_videos_own_names(tmp_path):
    for name in ("q1.eng.forced", "bos.la", "bos.pt_BR", "Q 2.zh-Hant-TW"):
        (tmp_path / f"{name}.srt").write_text(f"1\n00:00:01,000 --> 00:00:02,000\n{name}")
    names = {"q1": "q1.mp4", "bos": "bos.mp4", "bos-la": "bos.la.mp4", "q-2": "day/Q 2.mov"}
    gathered = gather_annotations(tmp_path, names)
    assert gathered.keys() == names.keys()
    assert gathered["bos-la"][0].events[0].sentence == "bos.la"


def test_most_events_past_the_end_of_their_video_are_refused_and_a_few_are_not():
    events = tuple(Event(start, start + 30, "A pass.") for start in (0, 60, 120, 180))
    gathered = {video: {0: Annotation(events)} for video in "abc"}
    check_lengths(gathered, {"a": 150, "b": 300})
    with pytest.raises(CourtsideError, match="3 of the 4 events of a lie past its end, at 20"):
        check_lengths(gathered, {"a": 20, "b": 300, "c": 300})


def test_annotations_of_other_videos_and_unknown_splits_are_refused(tmp_path):
    with pytest.raises(CourtsideError, match="No annotation names one of the videos"):
        gather_annotations(write(tmp_path / "a.json", {"x": None}), {"a": "a.mp4"})
    with pytest.raises(CourtsideError, match="video a: the split `tset`"):
        gather_annotations(write(tmp_path / "a.json", {"a": "tset"}), {"a": "a.mp4"})


def test_a_video_with_no_events_is_never_drawn_for_scoring():
    annotations = {f"quiet{n}": Annotation(()) for n in range(9)} | dict.fromkeys(
        "abc", Annotation(SHOT)
    )
    splits = make_splits(annotations, SplitSettings(), 0)
    assert len(splits["test"]) == len(splits["validation"]) == 1
    assert {*splits["test"], *splits["validation"]} < set("abc")


def test_losing_a_video_moves_at_most_one_other_into_the_test_split():
    annotations = {f"v{n}": Annotation(SHOT) for n in range(40)}
    before = set(make_splits(annotations, SplitSettings(), 0)["test"])
    for lost in annotations:
        rest = {video: a for video, a in annotations.items() if video != lost}
        assert len(set(make_splits(rest, SplitSettings(), 0)["test"]) - before) <= 1
