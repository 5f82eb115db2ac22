"""Time and memory of the dense captioner on all of ActivityNet's annotations.

    python benchmarks/dense_scale.py ACTIVITYNET_FOLDER WORK_FOLDER

The folder holds train.json, val_1.json, val_2.json and categories.json. The features are synthetic
and give the events away, so the scores mean nothing. They take 13 GB.
"""

import argparse
import json
import shutil
import zlib
from pathlib import Path

import h5py
import numpy as np
from cost import measure_workflow

CONFIG = Path(__file__).parents[1] / "configs/activitynet.yaml"
FILES = ["train.json", "val_1.json", "val_2.json"]
WIDTH, ROWS_A_SECOND = 500, 30 / 8
"""As in the published C3D features."""
EPOCH = ["training={epochs: 1}", "ranking={videos: 50}"]
STEPS = {
    "check the features, and split": ("results/splits/test.json", EPOCH),
    "one epoch of each phase": ("train", EPOCH),
    "short lists for validation": ("captions", EPOCH),
    "their scores": ("results/scores.json", EPOCH),
    "top 1,000 for 50 videos": ("results/ranked/predictions.json", EPOCH),
    "the scores of those": ("ranked", EPOCH),
    "paper recipe, 5 steps of each phase": (
        "train",
        ["recipe=paper", "training={epochs: 1, steps: 5}"],
    ),
}


def make_downloads(source: Path, folder: Path) -> None:
    """Noise, plus a direction for the video's category and one for each event."""
    folder.mkdir(parents=True)
    for name in FILES:
        shutil.copyfile(source / name, folder / name)
    shutil.copyfile(source / "categories.json", folder / "activity_net.v1-3.min.json")
    categories = json.loads((source / "categories.json").read_text())
    videos = {
        k: v for name in FILES[::-1] for k, v in json.loads((source / name).read_text()).items()
    }
    random = np.random.default_rng(0)
    noise = random.standard_normal((20_000, WIDTH), np.float32)
    with h5py.File(folder / "sub_activitynet_v1-3.c3d.hdf5", "w") as file:
        for video, entry in videos.items():
            rows = max(round(entry["duration"] * ROWS_A_SECOND), 1)
            kind = zlib.crc32(str(categories.get(video)).encode()) % len(noise)
            features = noise[random.integers(len(noise) - rows) :][:rows] + noise[kind]
            for start, end in entry["timestamps"]:
                event = slice(round(start * ROWS_A_SECOND), round(end * ROWS_A_SECOND))
                features[event] += noise[random.integers(len(noise))]
            file[f"{video}/c3d_features"] = features


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    if not (downloads := arguments.folder / "activitynet").exists():
        make_downloads(arguments.source, downloads)
    for name, (target, config) in STEPS.items():
        options = [target, "--cores", "1", "--configfile", CONFIG, "--config", *config]
        wall, cpu, peak = measure_workflow(options, arguments.folder, arguments.folder / "run.log")
        print(f"{name:<38}{wall:5.0f} s  {cpu:5.0f} CPU-s  {peak / 1e9:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
