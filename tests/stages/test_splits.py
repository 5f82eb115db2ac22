import json

import pytest

from courtside.corpus.annotations import read_annotations
from courtside.corpus.manifest import VideoRow, imported_fingerprint, write_manifest
from courtside.errors import CourtsideError
from courtside.settings.data import SplitFiles, SplitSettings
from courtside.stages.splits import splits


def write(path, stated, sentences="abc"):
    """Ten seconds of each video are annotated."""
    entry = {"duration": 10, "timestamps": [[0, 2], [2, 5], [6, 9]], "sentences": [*sentences]}
    path.write_text(json.dumps({v: entry | {"split": s} for v, s in stated.items()}))
    return path


def run(folder, annotations, rows, references=1, **options):
    write_manifest(folder / "videos.tsv", rows)
    train, validation, *test = (folder / f"{n}.json" for n in range(2 + references))
    lists = folder / "missing", folder / "not_held_out"
    splits(annotations, folder / "videos.tsv", None, train, validation, test, *lists, **options)
    return [read_annotations(path) for path in (train, validation, *test)]


def split(folder, stated):
    """Three seconds of each video can be read."""
    rows = [VideoRow(v, f"{v}.mp4", 3, "partial", "") for v in stated]
    parts = run(folder, write(folder / "a.json", stated), rows)
    return {v: [e.end for e in a.events] for part in parts for v, a in part.items()}


@pytest.fixture
def two_references(tmp_path):
    files = SplitFiles(
        train=write(tmp_path / "train.json", dict.fromkeys("abcdef")),
        validation=[
            write(tmp_path / "val_1.json", dict.fromkeys("xy"), "ghi"),
            write(tmp_path / "val_2.json", dict.fromkeys(["v_y", "z"]), "jkl"),
        ],
    )
    return tmp_path, files, [VideoRow(v, v, 10, "ok", "") for v in "abcdefxyz"], 2


def test_two_validation_files_are_two_references_that_choose_nothing(two_references):
    train, validation, first, second = run(*two_references)
    assert sorted([*train, *validation]) == [*"abcdef"]
    assert len(validation) == 1
    assert ([*first], [*second]) == ([*"xy"], [*"yz"])
    assert (first["y"].events[0].sentence, second["y"].events[0].sentence) == ("g", "j")
    assert not (two_references[0] / "not_held_out").read_text()


def test_scored_videos_that_choose_the_checkpoint_are_listed(two_references):
    train, validation, *_ = run(*two_references, settings=SplitSettings(choose_on_test=True))
    assert ([*train], [*validation]) == ([*"abcdef"], [*"xyz"])
    assert [event.sentence for event in validation["y"].events] == [*"ghi"]
    assert (two_references[0] / "not_held_out").read_text() == "x\ny\nz\n"


def test_fine_tuning_is_not_scored_on_what_the_starting_weights_were_trained_on(two_references):
    folder = two_references[0]
    record = {"fingerprints": [imported_fingerprint("y", 10)], "validation_fingerprints": []}
    (folder / "settings.json").write_text(json.dumps({"training": record}))
    with pytest.raises(CourtsideError, match=r"trained on 1 of the test videos \(y\)"):
        run(*two_references, start=folder)


def test_two_references_given_as_two_splits_are_refused(two_references):
    folder, files, rows, _ = two_references
    first, second = files.validation
    with pytest.raises(CourtsideError, match=r"video y is in both.*validation: \[val_1, val_2\]"):
        run(folder, SplitFiles(train=files.train, validation=first, test=second), rows)


def test_training_learns_from_every_reference(two_references):
    folder, files, rows, _ = two_references
    train, *_ = run(folder, SplitFiles(train=files.validation, test=files.train), rows,
                    settings=SplitSettings(validation=0))  # fmt: skip
    assert [event.sentence for event in train["y"].events] == [*"gjhkil"]


def test_events_lost_with_a_cut_off_video_leave_training_but_count_in_the_test(tmp_path):
    assert split(tmp_path, {"a": "train", "b": "test"}) == {"a": [2, 3], "b": [2, 5, 9]}


def test_nothing_to_train_on_is_refused(tmp_path):
    with pytest.raises(CourtsideError, match="training split has no readable video"):
        split(tmp_path, {"b": "test"})
