"""The dense captioner on real features: MSR-VTT clips joined into videos, against two controls.

    python benchmarks/joined_clips.py MSRVTT_FOLDER WORK_FOLDER [--seeds 3] [--whole]

The folder holds features.h5, with an array for each clip, and captions.json, with a sentence for
each. Runs are ordinary workflow runs, so the benchmark resumes.
"""

import argparse
import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np
from blind import blind_captions, blind_proposals

from courtside.corpus.annotations import read_annotations
from courtside.corpus.predictions import write_predictions
from courtside.metrics.meteor import Meteor
from courtside.metrics.scoring import score_files

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
SHARES = {"train": 0.7, "validation": 0.1, "test": 0.2}
USES = 3
"""Each clip is in this many videos, all of one split."""
ROWS_A_SECOND, SHORTEST = 5, 15


def join_clips(source: Path, folder: Path, *, whole: bool) -> None:
    """Write annotations.json, features.h5, and shuffled.h5 with each split's features rotated."""
    random = np.random.default_rng(0)
    captions = json.loads((source / "captions.json").read_text())
    with h5py.File(source / "features.h5") as file:
        clips = {name: file[name][:] for name in captions}
    edges = (np.cumsum(list(SHARES.values()))[:-1] * len(clips)).round().astype(int)
    annotations, features, shuffled = {}, {}, {}
    for split, names in zip(SHARES, np.split(random.permutation(list(clips)), edges), strict=True):
        own = {}
        for group in (group for _ in range(USES) for group in _groups(names, random)):
            parts = [clips[name] if whole else _part(clips[name], random) for name in group]
            times = (np.cumsum([0, *map(len, parts)]) / ROWS_A_SECOND).tolist()
            own[video := f"{split}_{len(own):04}"] = np.concatenate(parts)
            annotations[video] = {
                "duration": times[-1],
                "timestamps": list(pairwise(times)),
                "sentences": [captions[name] for name in group],
                "split": split,
            }
        features |= own
        arrays = list(own.values())
        shuffled |= dict(zip(own, arrays[1:] + arrays[:1], strict=True))
    for name, arrays in {"features.h5": features, "shuffled.h5": shuffled}.items():
        with h5py.File(folder / name, "w") as file:
            file.update(arrays)
    (folder / "annotations.json").write_text(json.dumps(annotations))


def _groups(names: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    ends = random.integers(2, 5, len(names)).cumsum()
    return [g for g in np.split(random.permutation(names), ends[ends < len(names)]) if len(g) > 1]


def _part(clip: np.ndarray, random: np.random.Generator) -> np.ndarray:
    length = random.integers(SHORTEST, len(clip) + 1)
    start = random.integers(len(clip) - length + 1)
    return clip[start : start + length]


def run(folder: Path, name: str, features: str, *config: str) -> dict[str, float]:
    command = [sys.executable, "-m", "snakemake", "results/scores.json"]
    command += ["results/proposals/scores.json", "--cores", "1", "--quiet", "all"]
    command += ["--snakefile", SNAKEFILE, "--directory", folder / name, "--config", "model=dense"]
    command += [f"features=../{features}", "annotations=../annotations.json"]
    subprocess.run([*command, "captions={split: test}", *config], check=True, stdout=sys.stderr)
    return _figures(
        *(json.loads((folder / name / "results" / part / "scores.json").read_text())
          for part in (".", "proposals"))
    )  # fmt: skip


def run_blind(folder: Path, splits: Path) -> dict[str, float]:
    train, validation, test = (read_annotations(splits / f"{name}.json") for name in SHARES)
    with Meteor() as meteor:
        captions = blind_captions(train, validation, test, meteor)
        write_predictions(folder / "blind.json", captions)
        proposals = blind_proposals(train, test)
        write_predictions(folder / "blind_proposals.json", proposals, captioned=False)
        print("The blind captions of one video:", *next(iter(captions.values())), sep="\n  ")
        files = folder / "blind.json", folder / "blind_proposals.json"
        return _figures(*(score_files(f, splits / "test.json", meteor=meteor) for f in files))


def _figures(short: dict, proposals: dict) -> dict[str, float]:
    return {name: short[name] for name in ("SODA_c", "METEOR", "CIDEr")} | {"AUC": proposals["AUC"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--whole", action="store_true", help="join whole, equally long clips")
    arguments = parser.parse_args()
    folder, seeds = arguments.folder.absolute(), range(arguments.seeds)
    if not (folder / "annotations.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        join_clips(arguments.source, folder, whole=arguments.whole)

    rows = {
        "model": [run(folder, f"model_{n}", "features.h5", f"seed={n}") for n in seeds],
        "tested on shuffled features": [
            run(
                folder,
                f"tested_{n}",
                "shuffled.h5",
                f"checkpoint=../model_{n}/results/models/dense",
            )
            for n in seeds
        ],
        "trained and tested on them": [
            run(folder, f"shuffled_{n}", "shuffled.h5", f"seed={n}") for n in seeds
        ],
        "blind": [run_blind(folder, folder / "model_0/results/splits")],
    }
    for name, runs in rows.items():
        columns = {key: [own[key] for own in runs] for key in runs[0]}
        cells = (
            f"{key} {np.mean(v):.2f} ({', '.join(f'{x:.2f}' for x in v)})"
            for key, v in columns.items()
        )
        print(f"{name}: {'; '.join(cells)}")


if __name__ == "__main__":
    main()
