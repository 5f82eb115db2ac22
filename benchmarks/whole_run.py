"""CPU time of whole commands on 720p or phone video, beside that of an earlier version.

    python benchmarks/whole_run.py FOLDER EARLIER_CHECKOUT [--seconds 300] [--work NAME] [--avx2]

The videos are cut from the footage in COURTSIDE_TEST_DATA, repeated to fill the time, and kept in
FOLDER. After a short run that converts their networks, both versions run in this environment, at
the same time and on the same core, since a shared machine's speed drifts. Linux only.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from cost import Cost, job_costs, measure

from courtside import SNAKEFILE
from courtside.files import atomic, read_json
from courtside.stages.decode import decode
from courtside.video.picture import HLG, stretched
from courtside.video.reader import SampledVideo
from courtside.video.writer import write_video

SIZE, FPS = (1280, 720), 30
BREAK_SECONDS = 45
LIVE = ("plays/play_01", "plays/play_02", "plays/play_03", "broadcasts/tv_02", "broadcasts/tv_03")
LIVE += ("broadcasts/tv_10", "broadcasts/tv_17")
FIXED = ("amateur/gym_06",)
WORK = {
    "live": ("live", "report"),
    "fixed": ("fixed", "report"),
    "breaks": ("breaks", "report"),
    "features": ("live", "features"),
    "phone": ("phone", "report"),
    "4k": ("4k", "report"),
}
"""Each row's video and target."""
PHONES = {"phone": ((1920, 1080), 1, "yuv420p10le", 10e6), "4k": ((3840, 2160), 2, "yuv420p", 50e6)}
"""The fixed camera as a phone stores it: the size, frames for each picture, pixels and bit rate."""
ONLY_AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OV_CPU_MAX_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "OPENCV_CPU_DISABLE": "AVX512-SKX",
}
"""For the networks and OpenCV. FFmpeg and NumPy are not held."""


class Stretch(NamedTuple):
    video: Path
    start: float = 0.0
    end: float | None = None


def pictures_of(stretch: Stretch) -> Iterator[np.ndarray]:
    video, start, end = stretch
    with tempfile.TemporaryDirectory() as folder:
        decode(video, index := Path(folder, "frames.h5"), FPS, start=start, end=end)
        yield from SampledVideo(video, index).pictures()


def pictures(stretches: Iterable[Stretch]) -> Iterator[np.ndarray]:
    return (stretched(p, SIZE) for stretch in cycle(stretches) for p in pictures_of(stretch))


def footage(kind: str, data: Path) -> Iterator[np.ndarray]:
    """Breaks are a broadcast's close-ups, and other sports in place of adverts."""
    clips = (
        name.replace("/", "/videos/") for name in (FIXED if kind in ("fixed", *PHONES) else LIVE)
    )
    play = pictures(Stretch(data / f"{clip}.mp4") for clip in clips)
    if kind != "breaks":
        return play
    close_ups = [
        Stretch(data / f"broadcasts/videos/{video}.mp4", start, end)
        for video, label in read_json(data / "broadcasts/annotations.json").items()
        for start, end, _ in label["not_live"]
        if end - start > 3
    ]
    adverts = [Stretch(path, 0, 4) for path in sorted(data.glob("other/*.mp4"))]
    turns = cycle([play, pictures(adverts + close_ups)])
    return chain.from_iterable(islice(turn, BREAK_SECONDS * FPS) for turn in turns)


def write_as_a_phone(path: Path, kind: str, pictures: Iterable[np.ndarray]) -> None:
    """HEVC with a sensor's noise. Ten bits are tagged as HLG, so white is at three quarters."""
    size, repeats, pixels, bit_rate = PHONES[kind]
    is_hdr, options = "10" in pixels, {"preset": "ultrafast", "x265-params": "log-level=0"}
    noise = np.random.default_rng(0).integers(0, 8, (7, *size[::-1], 3), np.uint8)
    with atomic(path) as partial, av.open(str(partial), "w") as file:
        stream = file.add_stream("libx265", FPS * repeats, options, pix_fmt=pixels)
        stream.width, stream.height, stream.bit_rate = *size, int(bit_rate)
        stream.codec_context.color_trc = HLG if is_hdr else 1
        grains = cycle(noise)
        for picture in pictures:
            for grain in islice(grains, repeats):
                seen = cv2.addWeighted(stretched(picture, size), 0.75 if is_hdr else 1, grain, 1, 0)
                file.mux(stream.encode(av.VideoFrame.from_ndarray(seen)))
        file.mux(stream.encode())


def run(video: Path, target: str, checkout: Path, output: Path) -> Cost:
    shutil.rmtree(output, ignore_errors=True)
    command = ["env", f"PYTHONPATH={checkout / 'src'}", sys.executable, "-m", "courtside", "run"]
    with output.with_suffix(".log").open("w") as log:
        return measure([*command, video, "-o", output, target, "--cores", "1"], log, log)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument(
        "--work", nargs="+", choices=WORK, default=[w for w in WORK if w not in PHONES]
    )
    parser.add_argument("--avx2", action="store_true", help="As on a CPU without AVX-512.")
    options = parser.parse_args()
    os.environ.update(ONLY_AVX2 if options.avx2 else {})
    data = Path(os.environ.get("COURTSIDE_TEST_DATA", ""), "data").absolute()
    folder, seconds = options.folder.absolute() / str(options.seconds), options.seconds
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    if not (short := folder / "short.mp4").exists():
        write_video(short, islice(footage("live", data), FPS), FPS)

    for work in options.work:
        kind, target = WORK[work]
        if not (video := folder / f"{kind}.mp4").exists():
            shown = islice(footage(kind, data), seconds * FPS)
            if kind in PHONES:
                write_as_a_phone(video, kind, shown)
            else:
                write_video(video, shown, FPS)
        checkouts = options.earlier.absolute(), SNAKEFILE.parent
        outputs = folder / f"{work}-earlier", folder / work
        with ProcessPoolExecutor(2) as pool:
            list(pool.map(partial(run, short, target), checkouts, outputs))
            before, now = pool.map(partial(run, video, target), checkouts, outputs)
        print(
            f"{work}: {before.cpu_seconds / seconds:.2f} CPU-s per s earlier, and now "
            f"{now.cpu_seconds / seconds:.2f}, or {now.cpu_seconds / before.cpu_seconds:.0%}, "
            f"in {now.peak_bytes / 1e6:.0f} MB"
        )
        jobs = {name: job.cpu_seconds for name, job in job_costs(folder / work).items()}
        for name, spent in (jobs | {"start-up": now.cpu_seconds - sum(jobs.values())}).items():
            print(f"  {name:<12}{spent / seconds:>6.2f}{spent / now.cpu_seconds:>6.0%}", flush=True)


if __name__ == "__main__":
    main()
