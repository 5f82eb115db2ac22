import subprocess
import sys

import numpy as np
import pytest
from footage import encode
from torch.utils.data import DataLoader

import courtside
from courtside.basketball.events import Event
from courtside.corpus.annotations import Annotation, write_annotations
from courtside.corpus.manifest import VideoRow, write_manifest
from courtside.errors import CourtsideError
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render

pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    video = encode(
        folder / "a.mp4", render(simulate_play(3, fps=10), 960, 540, frames=range(25)), 10
    )
    captions = courtside.narrate(video, folder / "features/a", threads=1)
    assert (captions.video, captions.model, captions.duration) == ("a", "geometry", 2.5)
    write_manifest(folder / "videos.tsv", [VideoRow("a", "a.mp4", 2.5, "ok", "")])
    events = Event(0, 0.3, "First."), Event(1, 2, "Second.")
    write_annotations(folder / "splits/train.json", {"a": Annotation(events)})
    return folder


def test_records_are_those_of_the_stretch(results):
    video = courtside.open_features(results / "features/a")
    part = video.between(1, 1.5)
    assert part.time == pytest.approx([1, 1.1, 1.2, 1.3, 1.4])
    np.testing.assert_equal(part.poses.joints, video.poses.joints[10:15])
    assert len(part.clips) == len(part.clip_time) > 0
    assert (video.entities.role == 1).sum(1).min() > 4


def test_windows_batch_and_events_come_with_their_sentences(results):
    windows = courtside.FeatureDataset(results, ["descriptors", "entities"], seconds=1)
    [batch] = DataLoader(windows, batch_size=4)
    assert batch["descriptors"]["skeletons"].shape == (2, 10, 10, 17, 10)
    assert batch["start"].tolist() == [0, 1]
    for seconds, spans in {None: [(0, 0.3), (1, 2)], 0.6: [(0, 0.6), (1.2, 1.8)], 9: []}.items():
        events = list(courtside.FeatureDataset(results, seconds=seconds, split="train"))
        assert [(item["start"], item["end"]) for item in events] == spans
        assert [item["sentence"] for item in events] == ["First.", "Second."][: len(spans)]


def test_workers_can_read_the_dataset(results):
    windows = courtside.FeatureDataset(results, seconds=1)
    assert [batch["start"].item() for batch in DataLoader(windows, num_workers=2)] == [0, 1]


def test_ctrl_c_after_a_network_has_run_is_an_interrupt_and_no_crash(results, tmp_path):
    code = (
        "import gc, pathlib, signal, sys\n"
        "from courtside.runner.extraction import extract\n"
        "signal.signal(signal.SIGINT, lambda *_: print('interrupted'))\n"
        "extract(*map(pathlib.Path, sys.argv[1:]), caches=['clips'])\n"
        "gc.collect()\n"
        "signal.raise_signal(signal.SIGINT)"
    )
    command = [sys.executable, "-c", code, results / "a.mp4", tmp_path]
    printed = subprocess.check_output(command, text=True)
    assert printed == "interrupted\n"


def test_mistakes_are_explained(results):
    for call, message in [
        (lambda: courtside.narrate(results), "is not a file"),
        (lambda: courtside.narrate(results / "videos.tsv"), "it is not a video"),
        (lambda: courtside.narrate(results / "a.mp4", fsp=5), "Did you mean `fps`"),
        (lambda: courtside.open_features(results), "has no frames.h5"),
        (lambda: courtside.FeatureDataset(results, ["pose"]), "no record `pose`"),
        (lambda: courtside.FeatureDataset(results, split="val"), "val.json does not exist"),
    ]:
        with pytest.raises(CourtsideError, match=message):
            call()
