"""MSR-VTT's clips, cut to random lengths and joined into videos whose events are known.

    python benchmarks/joined_clips.py MSRVTT_FOLDER OUTPUT_FOLDER

The first folder holds features.h5, with an array for each clip, and captions.json, with a sentence
for each. The second gets features.h5 and annotations.json, for `snakemake experiments`.
"""

import argparse
import json
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np

SHARES = {"train": 0.7, "validation": 0.1, "test": 0.2}
VIDEOS_PER_CLIP = 3
"""They are all of one split."""
ROWS_A_SECOND, MIN_CLIP_ROWS = 5, 15


def join_clips(source: Path, folder: Path) -> None:
    random = np.random.default_rng(0)
    captions = json.loads((source / "captions.json").read_text())
    with h5py.File(source / "features.h5") as file:
        clips = {name: file[name][:] for name in captions}
    edges = (np.cumsum(list(SHARES.values()))[:-1] * len(clips)).round().astype(int)
    annotations, features = {}, {}
    for split, names in zip(SHARES, np.split(random.permutation(list(clips)), edges), strict=True):
        joined = {}
        for group in (group for _ in range(VIDEOS_PER_CLIP) for group in _groups(names, random)):
            parts = [_part(clips[name], random) for name in group]
            times = (np.cumsum([0, *map(len, parts)]) / ROWS_A_SECOND).tolist()
            joined[video := f"{split}_{len(joined):04}"] = np.concatenate(parts)
            annotations[video] = {
                "duration": times[-1],
                "timestamps": list(pairwise(times)),
                "sentences": [captions[name] for name in group],
                "split": split,
            }
        features |= joined
    folder.mkdir(parents=True, exist_ok=True)
    with h5py.File(folder / "features.h5", "w") as file:
        file.update(features)
    (folder / "annotations.json").write_text(json.dumps(annotations))


def _groups(names: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    ends = random.integers(2, 5, len(names)).cumsum()
    return [g for g in np.split(random.permutation(names), ends[ends < len(names)]) if len(g) > 1]


def _part(clip: np.ndarray, random: np.random.Generator) -> np.ndarray:
    length = random.integers(MIN_CLIP_ROWS, len(clip) + 1)
    start = random.integers(len(clip) - length + 1)
    return clip[start : start + length]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("folder", type=Path)
    join_clips(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
