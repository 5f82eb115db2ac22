"""Join each fold's real clips into one video, with footage between them that has no play.

python benchmarks/joined_plays.py PLAYS RESULTS OUTPUT OTHER_VIDEO...

RESULTS holds the clips' caches, from which close-ups are framed. The other videos show no
basketball. OUTPUT gets `videos/` and `annotations.json`, which also lists the gaps.
"""

import argparse
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from folds import FOLDS, split
from scipy.ndimage import gaussian_filter1d

from courtside.cache.records import Entities
from courtside.cache.store import Cache
from courtside.corpus.annotations import read_annotations
from courtside.files import read_json, write_json
from courtside.perception.geometry import centres, sizes
from courtside.stages.decode import decode
from courtside.video.reader import SampledVideo
from courtside.video.writer import write_video

FPS, SIZE, GAP_SECONDS = 30, (960, 540), 4.0
FACTS = ("sentences", "actions", "outcomes", "confidence")
GAPS = ("still", "other", "close-up", "other", "crowd")


def pictures(video: Path) -> Iterator[np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        decode(video, index := Path(folder, "frames.h5"), FPS)
        yield from SampledVideo(video, index).pictures()


def crop(picture: np.ndarray, middle: np.ndarray, share: float) -> np.ndarray:
    size = np.array(picture.shape[1::-1])
    return cv2.getRectSubPix(picture, (share * size).astype(int).tolist(), middle * size)


def close_up(clip: list[np.ndarray], entities: Entities) -> Iterator[np.ndarray]:
    """The upper body of the player who is tracked longest."""
    track = np.bincount(entities.track[entities.role == 1]).argmax()
    samples, slots = np.nonzero(entities.track == track)
    boxes, time = entities.boxes[samples, slots], np.arange(len(clip)) * len(entities) / len(clip)
    chests = gaussian_filter1d(centres(boxes) - sizes(boxes) * [0, 0.2], 2, axis=0)
    path = np.column_stack([np.interp(time, samples, axis) for axis in chests.T])
    for picture, middle in zip(clip, path, strict=True):
        yield crop(picture, middle, 0.8 * np.median(sizes(boxes)[:, 1]))


def main(plays: Path, results: Path, output: Path, others: list[Path]) -> None:
    labels, joined = read_json(plays / "annotations.json"), {}
    kinds, frames = cycle(GAPS), round(GAP_SECONDS * FPS)
    sources = cycle([cycle(list(islice(pictures(video), 4 * frames))) for video in others])

    def join(videos: list[str], entry: dict) -> Iterator[np.ndarray]:
        count = 0
        for video in videos:
            clip, label = list(pictures(plays / "videos" / f"{video}.mp4")), labels[video]
            entry["timestamps"] += (np.array(label["timestamps"]) + count / FPS).round(3).tolist()
            for name in FACTS:
                entry[name] += label[name]
            if (kind := next(kinds)) == "still":
                gap = [clip[len(clip) // 3]]
            elif kind == "close-up":
                entities = Cache(results / "features" / video / "entities.h5").read(Entities)
                gap = list(close_up(clip, entities))
            elif kind == "crowd":
                gap = [crop(picture, np.array([0.5, 0.11]), 0.22) for picture in clip]
            else:
                gap = list(islice(next(sources), frames))
            count += len(clip) + frames
            end = entry["duration"] = count / FPS
            entry["gaps"].append({"kind": kind, "timestamp": [end - GAP_SECONDS, end]})
            for picture in (*clip, *islice(cycle(gap), frames)):
                yield cv2.resize(picture, SIZE, interpolation=cv2.INTER_CUBIC)

    for fold in FOLDS:
        _, scored = split(read_annotations(plays / "annotations.json"), fold)
        joined[fold] = {name: [] for name in ("timestamps", *FACTS, "gaps")}
        write_video(output / "videos" / f"{fold}.mp4", join(list(scored), joined[fold]), FPS)
    write_json(output / "annotations.json", joined)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("plays", "results", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("others", type=Path, nargs="+")
    main(**vars(parser.parse_args()))
