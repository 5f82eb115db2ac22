"""`stack: full` on a moment of a real broadcast in which the camera pans."""

import re
import subprocess
import sys
from itertools import islice
from pathlib import Path

import av
import numpy as np
from footage import encode

import courtside
from courtside.cache.labels import Kind
from courtside.cache.records import CameraMotion, Entities
from courtside.cache.store import Cache
from courtside.settings.perception import SegmentSettings
from courtside.stages.flow import flow
from courtside.stages.segment import segment
from courtside.stages.track import track

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"


def test_the_full_stack_finds_the_light_stacks_players_rim_and_camera(
    tmp_path, test_data, yolo_weights, raft_weights, rtmpose_weights
):
    with av.open(test_data / "plays" / "videos" / "play_29.mp4") as source:
        frames = islice(source.decode(video=0), 92, 101, 3)
        video = encode(tmp_path / "a.mp4", [f.to_ndarray(format="rgb24") for f in frames], 10)
    settings = {
        "segment": {"weights": yolo_weights},
        "flow": {"weights": raft_weights, "size": 384},
        "pose": {"weights": rtmpose_weights, "model": "rtmpose-t", "batch_size": 2},
    }
    courtside.narrate(video, tmp_path / "full", stack="full", threads=1, **settings)
    full = courtside.open_features(tmp_path / "full")
    for name, backend in [
        ("detections", "ultralytics.*referee, ball, rim from court"),
        ("flow", "ptlflow"),
        ("poses", "mmpose"),
    ]:
        assert re.match(backend, Cache(full.folder / f"{name}.h5").header.provenance["backend"])
    players = full.entities.role == Kind.PLAYER
    assert (full.poses.joints.any((2, 3)) == players).all()
    assert (full.detections.kind == Kind.BALL).any()

    frames = full.folder / "frames.h5"
    boxes, motion, entities = (tmp_path / f"{name}.h5" for name in ("boxes", "motion", "entities"))
    # Like the full stack, it searches every sample.
    segment(video, frames, boxes, SegmentSettings(interval=0))
    flow(video, frames, boxes, motion)
    track(frames, boxes, motion, entities, calibration=full.folder / "calibration.h5")
    light = Cache(entities).read(Entities)
    assert players.sum(1).min() >= 5
    assert abs(players.sum() - (light.role == Kind.PLAYER).sum()) <= len(players)
    assert full.entities.rim_seen.all()
    camera = Cache(motion).read(CameraMotion).camera
    speed = np.linalg.norm(camera, axis=1)
    assert speed.min() > 0.05
    assert (np.linalg.norm(full.camera.camera - camera, axis=1) < 0.1 * speed).all()


def test_only_the_chosen_backends_weights_are_fetched(tmp_path):
    (tmp_path / "a.mp4").write_text("A dry run reads no video.")
    command = [sys.executable, "-m", "snakemake", "results/features/a/poses.h5", "--dry-run"]
    command += ["--cores", "1", "-s", SNAKEFILE, "--directory", tmp_path, "--config"]
    command += ["videos=a.mp4", "stack=full", "flow={backend: dis}", "pose={model: rtmpose-m}"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    fetched = set(re.findall(r"wildcards: name=(\S+)", run.stdout + run.stderr))
    assert fetched == {"resnet18", "yolo11n-seg", "mmpose.rtmpose-m"}
