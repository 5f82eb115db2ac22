"""One pass over a whole video: when each frame plays, where the cuts are, and what is wrong."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from courtside.progress import Progress
from courtside.video.cuts import THUMBNAIL, CutFinder
from courtside.video.decoder import BrokenVideo, Decoder
from courtside.video.length import stated_length
from courtside.video.picture import PictureMaker, upright_size

SPLICE = 1.0
"""A clock that jumps back by more seconds than this was restarted, as in joined recordings."""

LONGEST_STILL = 60.0
"""A clock that jumps ahead by more seconds than this is wrong, not waiting."""

LEAST_STEP = 0.001

MARGIN = 0.5
"""Seconds that are read past `end`, since a cut is judged by the frames around it."""

SHORTFALL = 0.3
"""Whole files may end this many seconds before their stated length."""


@dataclass(frozen=True)
class Scan:
    width: int
    height: int
    duration: float
    """Of the stretch that was asked for."""
    frame_times: np.ndarray
    """From its start. The first few may be negative."""
    shots: np.ndarray
    problem: str
    """Empty for a sound file."""
    first_frame: int
    """How many frames come before these."""
    stamps: np.ndarray | None
    """Each frame's time stamp, if a frame can be found again by it."""


def scan_video(
    path: Path, cut_threshold: float, threads: int = 1, start: float = 0, end: float | None = None
) -> Scan:
    """From `start` to `end`, in seconds. Raises `BrokenVideo` where not one frame can be read."""
    stated_length(path, start, end)
    if threads > 1 or start:
        # Threads report damage differently, and nothing can be passed over on a faulty clock.
        with suppress(BrokenVideo):
            quick = _scan(path, cut_threshold, threads, start, end, leap=bool(start))
            if quick.stamps is not None:
                return quick
    return _scan(path, cut_threshold, 1, start, end, leap=False)


def _scan(
    path: Path, cut_threshold: float, threads: int, start: float, end: float | None, *, leap: bool
) -> Scan:
    with Decoder(path) as decoder:
        if (first := next(iter(decoder), None)) is None:
            raise BrokenVideo(path, "none of its frames can be decoded")
        width, height = upright_size(first, decoder.pixel_aspect)

    stamps: list[int | None] = []
    cuts, thumbnail, clock = CutFinder(), PictureMaker(*THUMBNAIL), Clock(decoder.frame_length)
    origin, interlaced, whole = first.pts or 0, False, True
    with Decoder(path, threads) as decoder:
        # Smoothing the edges of blocks is a quarter of decoding, and no thumbnail shows it.
        decoder.stream.codec_context.options["skip_loop_filter"] = "all"
        tick = decoder.time_base
        progress = Progress(f"frames of {path.name}", end or decoder.stated_seconds, start)
        for frame in decoder.since(origin + int(start / tick)) if leap and tick else decoder:
            if not stamps:
                passed = sorted(own for own in decoder.stamps_before if own < (frame.pts or 0))
                for stamp in passed:
                    clock.add(float(stamp * tick))
            stamps.append(frame.pts)
            cuts.add(thumbnail(frame))
            interlaced |= frame.interlaced_frame
            progress.reach(
                time := clock.add(None if frame.pts is None else float(frame.pts * tick))
            )
            if end and time > end + MARGIN:
                whole = False
                break
        missing = decoder.seconds_missing() if whole else 0
    if not stamps:
        raise BrokenVideo(path, "none of its frames can be decoded")

    times = clock.times()
    last_length = np.median(np.diff(times)) if len(times) > 1 else decoder.frame_length
    length = float(times[-1] + last_length)
    if length <= start + LEAST_STEP:
        raise BrokenVideo(path, f"it ends at {length:.1f} s, before `start`")
    problem = ""
    if missing > SHORTFALL:
        problem = f"cut off: {length:.1f} s of {length + missing:.1f} s can be read"
    elif decoder.damaged_packets:
        problem = f"damaged: {decoder.damaged_packets} frames are missing or spoiled"

    known = np.array([stamp for stamp in (*passed, *stamps) if stamp is not None], np.int64)
    reliable = len(known) == len(times) and known[0] == origin and (np.diff(known) > 0).all()
    # A packet of an interlaced video may hold half a frame.
    reliable = reliable and not (problem or interlaced)
    return Scan(
        width,
        height,
        round(min(length, end or length) - start, 6),
        times[len(passed) :] - start,
        cuts.shots(cut_threshold),
        problem,
        len(passed),
        known[len(passed) :] if reliable else None,
    )


class Clock:
    """Turns time stamps, in the order of decoding, into rising times from 0."""

    def __init__(self, frame_length: float) -> None:
        self._frame_length, self._offset = frame_length, 0.0
        self._times: list[float] = []

    def add(self, stamp: float | None) -> float:
        """Returns the frame's time, to within a few frames."""
        expected = self._times[-1] + self._frame_length if self._times else 0.0
        if stamp is not None and not (
            self._times and -SPLICE < stamp + self._offset - expected < LONGEST_STILL
        ):
            self._offset = expected - stamp
        self._times.append(expected if stamp is None else stamp + self._offset)
        return self._times[-1]

    def times(self) -> np.ndarray:
        # AVI stamps frames in the order stored, while the decoder returns them in the order shown.
        rising = np.sort(self._times)
        # Frames that share a stamp are moved apart, so that speeds between them stay finite.
        steps = LEAST_STEP * np.arange(len(rising))
        rising = np.maximum.accumulate(rising - steps) + steps
        return rising - rising[0]
