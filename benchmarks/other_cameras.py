"""Score the unseen clips as if they had been filmed or shared in another way.

    python benchmarks/other_cameras.py [--cores N] [--output build/cameras] [CHANGE ...]

The changes are simulated. They leave the labels true, and show which step is brittle.
COURTSIDE_TEST_DATA is as for accuracy.py. Run it again to resume.
"""

import argparse
import io
import os
from collections.abc import Callable, Iterator
from itertools import chain, cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
from accuracy import RIGHT, make, markdown_table, narrate_by_folds, score_plays
from calibration import ONLY_SHOTS_LABELLED, UNSEEN_SETS
from scipy.ndimage import gaussian_filter1d
from whole_run import FPS, Stretch, pictures_of

from courtside.files import read_json
from courtside.video.picture import fit, letterboxed, resized, stretched
from courtside.video.writer import write_video

Pictures = Iterator[np.ndarray]


def dim(pictures: Pictures) -> Pictures:
    """A hall with weak, yellow lamps: dark, soft and grainy."""
    rng, grains = np.random.default_rng(0), None
    for picture in pictures:
        grains = grains or cycle(rng.integers(0, 12, (7, *picture.shape), np.uint8))
        lit = cv2.transform(cv2.GaussianBlur(picture, (0, 0), 0.7), np.diag([0.6, 0.52, 0.38]))
        yield cv2.add(lit, next(grains))


def handheld(pictures: Pictures) -> Pictures:
    """Tilted by 4 degrees. It sways and trembles by 1 degree and 1% of the picture."""
    noise = np.random.default_rng(0).normal(size=(60 * FPS, 3))
    shake = gaussian_filter1d(noise, 0.4 * FPS, axis=0) + 0.1 * gaussian_filter1d(noise, 2, axis=0)
    for picture, (across, down, turn) in zip(pictures, cycle(shake / shake.std()), strict=False):
        size = np.array(picture.shape[1::-1])
        matrix = cv2.getRotationMatrix2D(size / 2, 4 + turn, 1)
        matrix[:, 2] += 0.01 * size.max() * np.array([across, down])
        yield cv2.warpAffine(picture, matrix, size, borderMode=cv2.BORDER_REPLICATE)


def with_bars(pictures: Pictures) -> Pictures:
    """A wide video in an upright one, as a phone records its screen, or the reverse."""
    return (letterboxed(picture, picture.shape[:2]) for picture in pictures)


def from_afar(pictures: Pictures) -> Pictures:
    """At half its size, as in a view of the whole hall. Round it is a blurred copy."""
    for picture in pictures:
        inner = resized(picture, min(max(picture.shape), 960))
        height, width = inner.shape[:2]
        whole = stretched(cv2.blur(resized(picture, 32), (5, 5)), (2 * width, 2 * height))
        whole[height // 2 :][:height, width // 2 :][:, :width] = inner
        yield whole


def messaged(pictures: Pictures) -> Pictures:
    """As a messaging app passes it on: 640 pixels long, at 400 kbit/s."""
    with av.open(memory := io.BytesIO(), "w", "mp4") as file:
        stream = file.add_stream("libx264", FPS, {"preset": "veryfast"}, bit_rate=400_000)
        first = next(pictures)
        stream.width, stream.height = size = [2 * n for n in fit(*first.shape[1::-1], 320)]
        for picture in chain([first], pictures):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(stretched(picture, size))))
        file.mux(stream.encode())
    with av.open(io.BytesIO(memory.getvalue())) as file:
        yield from (frame.to_ndarray(format="rgb24") for frame in file.decode(video=0))


def choppy(pictures: Pictures) -> Pictures:
    """15 pictures a second, as from a hall's own camera or a weak stream."""
    return (picture for picture in islice(pictures, 0, None, 2) for _ in range(2))


def wide_angle(pictures: Pictures) -> Pictures:
    """As from an action camera: the middle is a fifth larger, and lines bend round it."""
    maps = None
    for picture in pictures:
        if maps is None:
            middle = np.array(picture.shape[1::-1]) / 2
            offsets = np.dstack(np.indices(picture.shape[:2])[::-1]) - middle
            radii = np.square(offsets).sum(2, keepdims=True) / np.square(middle).max()
            maps = (middle + offsets * (0.83 + 0.17 * radii)).astype(np.float32)
        yield cv2.remap(picture, maps, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


CHANGES: dict[str, Callable[[Pictures], Pictures]] = {
    change.__name__: change
    for change in (dim, handheld, with_bars, from_afar, messaged, choppy, wide_angle)
}


def rows(change: str, root: Path, output: Path, cores: str) -> Iterator[dict[str, object]]:
    labels = {name: read_json(root / "data" / name / "annotations.json") for name in UNSEEN_SETS}
    for name, clips in labels.items():
        for clip in clips:
            if not (video := output / "videos" / name / f"{clip}.mp4").exists():
                source = Stretch(root / "data" / name / "videos" / video.name)
                write_video(video, CHANGES[change](pictures_of(source)), FPS)
        make(output / "videos" / name, output / name, cores, "captions")
    narrate_by_folds(root, output)
    for name, clips in labels.items():
        scores = score_plays(root / "tools/score-plays", clips, output / "folds" / name)
        yield {
            "Change": change,
            "Footage": name,
            "Action F1": "" if name in ONLY_SHOTS_LABELLED else f"{scores['F1']:.2f}",
            "Shots": RIGHT.format(**scores["shot"]),
            "Made or missed": RIGHT.format(**scores["outcome"]),
            "Team": RIGHT.format(**scores["team"]),
            "False baskets": scores["false_baskets"],
        }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--cores", default="all")
    parser.add_argument("--output", type=Path, default=Path("build/cameras"))
    parser.add_argument("changes", nargs="*", metavar="CHANGE", help=", ".join(CHANGES))
    options = parser.parse_args()
    if unknown := set(options.changes) - set(CHANGES):
        parser.error(f"there is no change `{min(unknown)}`")
    root = Path(os.environ.get("COURTSIDE_TEST_DATA", "")).absolute()
    table = [
        row
        for change in options.changes or CHANGES
        for row in rows(change, root, options.output / change, options.cores)
    ]
    print(markdown_table(table))


if __name__ == "__main__":
    main()
