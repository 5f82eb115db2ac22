import json

import pytest

from courtside.corpus.annotations import read_annotations
from courtside.corpus.manifest import VideoRow, write_manifest
from courtside.errors import CourtsideError
from courtside.stages.splits import splits


def split(folder, stated):
    """Ten seconds of each video are annotated, and three can be read."""
    entry = {"duration": 10, "timestamps": [[0, 2], [2, 5], [6, 9]], "sentences": ["a", "b", "c"]}
    (folder / "a.json").write_text(json.dumps({v: entry | {"split": s} for v, s in stated.items()}))
    write_manifest(
        folder / "videos.tsv", [VideoRow(v, f"{v}.mp4", 3, "partial", "") for v in stated]
    )
    outputs = [folder / name for name in ("train.json", "validation.json", "test.json", "missing")]
    splits(folder / "a.json", folder / "videos.tsv", folder, *outputs)
    return {
        v: [e.end for e in a.events] for p in outputs[:3] for v, a in read_annotations(p).items()
    }


def test_events_lost_with_a_cut_off_video_leave_training_but_count_in_the_test(tmp_path):
    assert split(tmp_path, {"a": "train", "b": "test"}) == {"a": [2, 3], "b": [2, 5, 9]}


def test_nothing_to_train_on_is_refused(tmp_path):
    with pytest.raises(CourtsideError, match="training split has no readable video"):
        split(tmp_path, {"b": "test"})
