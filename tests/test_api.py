import subprocess
import sys

import numpy as np
import pytest
from footage import encode
from torch.utils.data import DataLoader

import courtside
from courtside.corpus.annotations import Annotation, write_annotations
from courtside.corpus.events import Event
from courtside.corpus.manifest import VideoRow, write_manifest
from courtside.errors import CourtsideError
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    video = encode(
        folder / "a.mp4", render(simulate_play(3, fps=10), 960, 540, frames=range(25)), 10
    )
    told = courtside.narrate(video, folder / "features/a", threads=1)
    assert (told.video, told.model, told.duration) == ("a", "geometry", 2.5)
    write_manifest(folder / "videos.tsv", [VideoRow("a", "a.mp4", 2.5, "ok", "")])
    events = Event(0, 0.3, "First."), Event(1, 2, "Second.")
    write_annotations(folder / "splits/train.json", {"a": Annotation(events)})
    return folder


def test_a_real_clip_is_narrated(test_data):
    told = courtside.narrate(test_data / "plays/videos/play_04.mp4", start=4, threads=1)
    assert "shot" in {event.action.family for event in told.events}
    assert told.events[0].start >= 4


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
        assert [(own["start"], own["end"]) for own in events] == spans
        assert [own["sentence"] for own in events] == ["First.", "Second."][: len(spans)]


def test_workers_can_read_the_dataset(results):
    windows = courtside.FeatureDataset(results, seconds=1)
    assert [batch["start"].item() for batch in DataLoader(windows, num_workers=2)] == [0, 1]


def test_ctrl_c_after_narrating_is_an_interrupt_and_no_crash(results):
    code = (
        "import courtside, gc, signal, sys\n"
        "signal.signal(signal.SIGINT, lambda *_: print('interrupted'))\n"
        "courtside.narrate(sys.argv[1], end=0.5, threads=1)\n"
        "gc.collect()\n"
        "signal.raise_signal(signal.SIGINT)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, results / "a.mp4"], text=True)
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
