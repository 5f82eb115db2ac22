"""`stack: full` as users run it, on a moment of a real broadcast in which the camera pans."""

import json
import re
import subprocess
import sys
from itertools import islice
from pathlib import Path

import av
import numpy as np
from footage import encode

from courtside.cache.labels import Kind
from courtside.cache.records import CameraMotion, Entities, Poses
from courtside.cache.store import Cache
from courtside.stages.flow import flow

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"


def snakemake(folder, *arguments, **config):
    (folder / "settings.json").write_text(json.dumps({"videos": "a.mp4"} | config, default=str))
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "1", "-s", SNAKEFILE]
    command += ["--directory", folder, "--configfile", folder / "settings.json"]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert run.returncode == 0, run.stdout
    return run.stdout


def test_the_full_stack_finds_players_and_the_light_stacks_camera(
    tmp_path, test_data, yolo_weights, raft_weights, rtmpose_weights
):
    with av.open(test_data / "plays" / "videos" / "play_29.mp4") as source:
        frames = islice(source.decode(video=0), 92, 101, 3)
        video = encode(tmp_path / "a.mp4", [f.to_ndarray(format="rgb24") for f in frames], 10)
    printed = snakemake(
        tmp_path,
        *["results/features/a/poses.h5", "tracks"],
        stack="full",
        segment={"weights": yolo_weights},
        flow={"weights": raft_weights, "size": 384},
        pose={"weights": rtmpose_weights, "model": "rtmpose-t", "batch_size": 2},
    )
    assert "fetch_weights" not in printed

    caches = {path.stem: Cache(path) for path in tmp_path.glob("results/features/a/*.h5")}
    for name, backend in {
        "detections": "ultralytics",
        "flow": "ptlflow",
        "poses": "mmpose",
    }.items():
        assert caches[name].header.provenance["backend"].startswith(backend)
    players = caches["entities"].read(Entities).role == Kind.PLAYER
    assert players.sum(1).min() >= 5
    assert (caches["poses"].read(Poses).joints.any((2, 3)) == players).all()
    assert len((tmp_path / "results/tracks/a.txt").read_text().splitlines()) == players.sum()

    flow(video, caches["frames"].path, caches["detections"].path, tmp_path / "dis.h5")
    light = Cache(tmp_path / "dis.h5").read(CameraMotion).camera
    speed = np.linalg.norm(light, axis=1)
    assert speed.min() > 0.05
    apart = np.linalg.norm(caches["flow"].read(CameraMotion).camera - light, axis=1)
    assert (apart < 0.1 * speed).all()


def test_only_the_chosen_backends_weights_are_fetched(tmp_path):
    (tmp_path / "a.mp4").write_text("A dry run reads no video.")
    chosen = {"stack": "full", "flow": {"backend": "dis"}, "pose": {"model": "rtmpose-m"}}
    printed = snakemake(tmp_path, "results/features/a/poses.h5", "--dry-run", **chosen)
    assert set(re.findall(r"wildcards: name=(\S+)", printed)) == {"yolo11n-seg", "mmpose.rtmpose-m"}
