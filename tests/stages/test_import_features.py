import json
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from courtside.cache.resampling import resample
from courtside.captioning.clips.sources import open_source, read_steps
from courtside.corpus.attributes import content_words, read_categories
from courtside.corpus.imported import FeatureImport
from courtside.corpus.manifest import read_manifest
from courtside.corpus.splits import gather_annotations
from courtside.errors import CourtsideError
from courtside.settings.data import ImportedFeatures
from courtside.stages.import_features import import_features

GOOD = np.arange(24, dtype=np.float32).reshape(8, 3)


def save(path, array=GOOD, **named):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        np.savez(file, **named) if named else np.save(file, array)


def save_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


def annotate(folder, *videos, duration=8):
    entry = {"duration": duration, "timestamps": [[0, 4]], "sentences": ["A man runs."]}
    (folder / "a.json").write_text(json.dumps(dict.fromkeys(videos, entry)))
    return folder / "a.json"


def scan(folder, patterns, annotations=None, **options):
    features = ImportedFeatures(patterns=[folder / p for p in patterns], **options)
    import_features(features, folder / "videos.tsv", annotations)
    return {row.id: row for row in read_manifest(folder / "videos.tsv")}


def steps(folder, patterns, widths, length=8, **options):
    features = ImportedFeatures(patterns=[folder / p for p in patterns], **options)
    return read_steps(open_source(features, ["v_-a_b"]), "v_-a_b", 8, length, widths).numpy()


LAYOUTS = {
    "one array each": ("f.h5", lambda f: save_hdf5(f / "f.h5", {"-a_b": GOOD})),
    "ActivityNet": ("f.hdf5", lambda f: save_hdf5(f / "f.hdf5", {"v_-a_b/c3d_features": GOOD})),
    "npy": ("f", lambda f: save(f / "f/v_-a_b.npy", GOOD.astype(">f8"))),
    "npz in a sub-folder": ("f", lambda f: save(f / "f/train/-a_b.NPZ", features=GOOD)),
    "named after the video's file": ("f", lambda f: save(f / "f/v_-a_b.mp4.npy")),
    "pooled maps": ("f", lambda f: save(f / "f/-a_b.npy", GOOD[None, ..., None, None])),
    "bytes": ("f/-a_b.npy", lambda f: save(f / "f/-a_b.npy", GOOD.astype(np.uint8))),
    "pattern": ("[f]/*/{id}_rgb.npy", lambda f: save(f / "[f]/val/-a_b_rgb.npy")),
    "tensors": (
        "f.pth",
        lambda f: torch.save({"-a_b": torch.tensor(GOOD).bfloat16()}, f / "f.pth"),
    ),
    "a tensor each": ("{id}.pt", lambda f: torch.save(torch.tensor(GOOD), f / "-a_b.pt")),
    "a folder each": ("f/{id}/rgb.npy", lambda f: save(f / "f/-a_b/rgb.npy")),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_features(tmp_path, layout):
    pattern, write = LAYOUTS[layout]
    write(tmp_path)
    save(tmp_path / "f/._other.npy", np.zeros(1))
    [row] = scan(tmp_path, [pattern], annotate(tmp_path, "v_-a_b")).values()
    assert (row.id, row.duration, row.status) == ("v_-a_b", 8, "ok")
    np.testing.assert_allclose(steps(tmp_path, [pattern], (3,)), GOOD)


@pytest.mark.parametrize("patterns", [["f"], ["f/train.h5", "f/val.h5"]])
def test_a_file_for_each_split_is_one_kind(tmp_path, patterns):
    (tmp_path / "f").mkdir()
    save_hdf5(tmp_path / "f/train.h5", {"a": GOOD * 2, "b": GOOD * 3})
    save_hdf5(tmp_path / "f/val.h5", {"-a_b": GOOD})
    assert [row.status for row in scan(tmp_path, patterns, rate=1).values()] == ["ok"] * 3
    np.testing.assert_allclose(steps(tmp_path, patterns, (3,)), GOOD)


def test_hdf5_files_that_name_their_arrays_alike_are_a_video_each(tmp_path):
    for video in "ab":
        save_hdf5(tmp_path / f"{video}.h5", {"features": GOOD})
    assert list(scan(tmp_path, ["."], rate=1)) == ["a", "b"]


def test_kinds_with_different_rates_are_aligned_in_time_and_joined(tmp_path):
    save(tmp_path / "-a_b_resnet.npy", np.repeat([0, 1], [30, 10])[:, None])
    save(tmp_path / "v_-a_b_bn.npy", np.repeat([[0, 0], [2, 3]], [3, 1], 0))
    joined = steps(tmp_path, ["{id}_resnet.npy", "{id}_bn.npy"], (1, 2), length=4)
    np.testing.assert_allclose(joined, [[0, 0, 0]] * 3 + [[1, 2, 3]], atol=1e-6)


def test_timestamps_beside_the_features_give_the_times_and_the_duration(tmp_path):
    save(tmp_path / "-a_b_rgb.npy", np.array([[0], [1], [2]]))
    save(tmp_path / "-a_b_timestamps_ms.npy", np.array([500.0, 1500, 6500]))
    save(tmp_path / "-a_b_fps.npy", np.array(25.0))
    assert steps(tmp_path, ["{id}_rgb.npy"], (1,))[:, 0].tolist() == [0, 1, 1, 1, 2, 2, 2, 2]
    assert scan(tmp_path, ["{id}_rgb.npy"])["-a_b"].duration == 9
    save(tmp_path / "-a_b_timestamps_ms.npy", np.array([500.0, 1500]))
    with pytest.raises(CourtsideError, match="has 2 times for 3 rows"):
        scan(tmp_path, ["{id}_rgb.npy"])


def test_a_rate_gives_the_times_and_one_that_cannot_be_right_is_named(tmp_path):
    save(tmp_path / "f/-a_b.npy")
    np.testing.assert_allclose(steps(tmp_path, ["f"], (3,), rate=0.5), GOOD[:4].repeat(2, 0))
    assert scan(tmp_path, ["f"], rate=4)["-a_b"].duration == 2
    row = scan(tmp_path, ["f"], annotate(tmp_path, "-a_b"), rate=0.5)["-a_b"]
    assert row.problem == "its features end at 16.0 s, and the video at 8.0 s"


def test_videos_with_no_duration_are_left_out_aloud(tmp_path, caplog):
    save_hdf5(tmp_path / "f.h5", {"a": GOOD, "b": GOOD})
    assert list(scan(tmp_path, ["f.h5"], annotate(tmp_path, "a"))) == ["a"]
    assert "1 videos have no annotation and so no duration, and are left out (b)" in caplog.text
    with pytest.raises(CourtsideError, match=r"set imported\.rate"):
        scan(tmp_path, ["f.h5"])


class Runs:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_code_in_a_pytorch_file_is_refused_and_not_run(tmp_path):
    torch.save({"a": Runs(tmp_path / "ran")}, tmp_path / "f.pth")
    with pytest.raises(CourtsideError, match=r"f\.pth.*other things than numbers"):
        scan(tmp_path, ["f.pth"], rate=1)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("write", "problem"),
    [
        (lambda p: save(p, GOOD[:, :2]), "bad.npy is 2 wide, and most others are 3"),
        (lambda p: save(p, np.where(GOOD == 16, np.nan, GOOD)), "bad.npy has NaN, first in row 5"),
        (lambda p: save(p, np.full((2, 3), 1e300)), "infinite or huge values, first in row 0"),
        (lambda p: save(p, GOOD[:0]), "bad.npy is empty"),
        (lambda p: save(p, GOOD[0]), "the shape (3,), not (time, width)"),
        (lambda p: save(p, np.array([["a"]])), "not real numbers"),
        (lambda p: save(p, rgb=GOOD, flow=GOOD), "[rgb, flow]. Set imported.key"),
        (lambda p: save(p, np.array([Runs(p.with_name("ran"))])), "other things than numbers"),
        (lambda p: p.write_bytes(b""), "bad.npy is not a whole NumPy array"),
        (lambda p: p.write_bytes(p.with_name("a.npy").read_bytes()[:-9]), "not a whole NumPy"),
    ],
)
def test_a_video_with_bad_features_is_named_and_the_others_go_on(tmp_path, write, problem):
    for name in "ab":
        save(tmp_path / f"f/{name}.npy")
    write(tmp_path / "f/bad.npy")
    rows = scan(tmp_path, ["f"], annotate(tmp_path, "a", "b", "bad"))
    assert [row.status for row in rows.values()] == ["ok", "ok", "broken"]
    assert problem in rows["bad"].problem
    assert not (tmp_path / "f/ran").exists()


def test_a_video_that_lacks_one_kind_is_named(tmp_path):
    for name in ("a_rgb", "a_flow", "b_rgb", "c_flow"):
        save(tmp_path / f"{name}.npy")
    rows = scan(tmp_path, ["{id}_rgb.npy", "{id}_flow.npy"], rate=1)
    assert rows["b"].problem.endswith("{id}_flow.npy")
    assert rows["c"].problem.endswith("{id}_rgb.npy")


def test_one_of_several_arrays_is_chosen_by_its_key(tmp_path):
    save_hdf5(tmp_path / "f.h5", {"-a_b/rgb": GOOD, "-a_b/sound": GOOD[:, :1]})
    np.testing.assert_allclose(steps(tmp_path, ["f.h5"], (3,), key="rgb"), GOOD)


def test_mistakes_about_the_whole_set_are_refused(tmp_path):
    (tmp_path / "part.hdf5").write_text("cut off")
    with pytest.raises(CourtsideError, match=r"part\.hdf5 is not a whole HDF5 file"):
        scan(tmp_path, ["part.hdf5"])
    with pytest.raises(CourtsideError, match="no features found"):
        scan(tmp_path, ["{id}_rgb.npy"])
    for length in range(4, 8):
        save(tmp_path / f"f/x{length}_rgb.npy", GOOD[:length].T)
    with pytest.raises(CourtsideError, match=r"no common width.*\(time, width\), in that order"):
        scan(tmp_path, ["f"], rate=1)
    names = FeatureImport(ImportedFeatures(patterns=tmp_path / "f")).videos()
    with pytest.raises(CourtsideError, match="Name each kind of feature by a pattern"):
        gather_annotations(annotate(tmp_path, "v_x4"), names)
    save(tmp_path / "f/again/x4_rgb.npy")
    with pytest.raises(CourtsideError, match="both hold features of x4_rgb"):
        scan(tmp_path, ["f"])


def test_keys_that_look_like_formulas_stay_text_in_the_manifest(tmp_path):
    save_hdf5(tmp_path / "f.h5", {"=SUM(A1)": GOOD})
    assert list(scan(tmp_path, ["f.h5"], rate=1)) == ["=SUM(A1)"]
    assert "\n=" not in (tmp_path / "videos.tsv").read_text()


@settings(max_examples=25)
@given(st.lists(st.integers(0, 40), min_size=1, max_size=12), st.integers(1, 10))
def test_resampling_matches_a_mean_over_fine_samples_of_the_nearest_row(times, length):
    time = np.array(sorted(set(times)), float)
    values = np.random.default_rng(0).normal(size=(len(time), 2))
    fine = (np.arange(length * 600) + 0.5) / (length * 600) * 30
    literal = values[np.abs(fine[:, None] - time).argmin(1)].reshape(length, 600, 2).mean(1)
    np.testing.assert_allclose(resample(time, values, 30, length), literal, atol=0.02)


@pytest.mark.parametrize(
    "content",
    [
        {"v_a": ["Ballet"], "v_b": []},
        {"a": "Ballet"},
        {"database": {"a": {"annotations": [{"label": "Ballet"}] * 2}, "b": {"annotations": []}}},
        {"database": {"a": {"recipe_type": "Ballet", "annotations": [{"sentence": "stir"}]}}},
    ],
)
def test_categories_read_the_same_from_each_layout(tmp_path, content):
    (tmp_path / "c.json").write_text(json.dumps(content))
    assert read_categories(tmp_path / "c.json", ["v_a", "v_b"]) == {"v_a": ["Ballet"]}
    with pytest.raises(CourtsideError, match="no category to any training video"):
        read_categories(tmp_path / "c.json", ["v_b"], ["v_a"])


def test_attribute_words_are_the_content_words_of_most_sentences():
    sentences = ["The dog, the dog and the dog.", "A man and his cat.", "The man is running."]
    assert content_words(sentences, 2) == ["man", "cat"]
