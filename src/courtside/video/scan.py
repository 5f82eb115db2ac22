"""One pass over a whole video: when each frame plays, where the cuts are, and what is wrong."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from courtside.video.cuts import THUMBNAIL, CutFinder
from courtside.video.decoder import BrokenVideo, Decoder
from courtside.video.picture import PictureMaker, upright_size

SPLICE = 1.0
"""A clock that jumps back by more seconds than this was restarted, as in joined recordings."""

LONGEST_STILL = 60.0
"""A clock that jumps ahead by more seconds than this is wrong, not waiting."""

LEAST_STEP = 0.001

SHORTFALL = 0.3
"""Whole files may end this many seconds before their stated length."""


@dataclass(frozen=True)
class Scan:
    width: int
    height: int
    duration: float
    frame_times: np.ndarray
    shots: np.ndarray
    problem: str
    """Empty for a sound file."""


def scan_video(path: Path, cut_threshold: float, threads: int = 1) -> Scan:
    """Raises `BrokenVideo` where not one frame can be read."""
    stamps: list[float | None] = []
    cuts, thumbnail = CutFinder(), PictureMaker(*THUMBNAIL)
    with Decoder(path, threads) as decoder:
        for frame in decoder:
            if not stamps:
                width, height = upright_size(frame, decoder.pixel_aspect)
            stamps.append(None if frame.pts is None else float(frame.pts * decoder.time_base))
            cuts.add(thumbnail(frame))
        if not stamps:
            raise BrokenVideo(path, "none of its frames can be decoded")
        times = playing_times(stamps, decoder.frame_length)
        last_length = np.median(np.diff(times)) if len(times) > 1 else decoder.frame_length
        duration = round(float(times[-1] + last_length), 6)

        problem = ""
        if (missing := decoder.seconds_missing()) > SHORTFALL:
            problem = f"cut off: {duration:.1f} s of {duration + missing:.1f} s can be read"
        elif decoder.damaged_packets:
            problem = f"damaged: {decoder.damaged_packets} frames are missing or spoiled"
    return Scan(width, height, duration, times, cuts.shots(cut_threshold), problem)


def playing_times(stamps: list[float | None], frame_length: float) -> np.ndarray:
    """Time stamps in decoding order -> rising times from 0."""
    times: list[float] = []
    offset = 0.0
    for stamp in stamps:
        expected = times[-1] + frame_length if times else 0.0
        if stamp is not None and not (
            times and -SPLICE < stamp + offset - expected < LONGEST_STILL
        ):
            offset = expected - stamp
        times.append(expected if stamp is None else stamp + offset)
    # AVI stamps frames in the order stored, while the decoder returns them in the order shown.
    rising = np.sort(times)
    # Frames that share a stamp are moved apart, so that speeds between them stay finite.
    steps = LEAST_STEP * np.arange(len(rising))
    rising = np.maximum.accumulate(rising - steps) + steps
    return rising - rising[0]
