"""One pass over a whole video: when each frame plays, where the cuts are, and what is wrong."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from courtside.progress import Progress
from courtside.video.bars import BarFinder
from courtside.video.clock import MIN_STEP_SECONDS, Clock, opening, plays_until
from courtside.video.cuts import THUMBNAIL_SIZE, CutFinder
from courtside.video.decoder import BrokenVideo, Decoder
from courtside.video.length import stated_length
from courtside.video.picture import PictureMaker, upright_size

LOOKAHEAD_SECONDS = 0.5
"""Read past `end`, since a cut is judged by the frames around it."""
MAX_SHORTFALL_SECONDS = 0.3
"""Whole files may end this much before their stated length."""
MIN_HOLD_SECONDS = 1.0
"""A last frame that claims less than this lasts as long as the usual one."""


@dataclass(frozen=True)
class Scan:
    width: int
    height: int
    bars: tuple[int, int]
    """The pixels of that width and height which are black on each side."""
    duration: float
    """Of the stretch that was asked for."""
    frame_times: np.ndarray
    """From its start. The first few may be negative."""
    camera_shots: np.ndarray
    problem: str
    """Empty for an undamaged file."""
    first_frame: int
    """How many frames come before these."""
    stamps: np.ndarray | None
    """Each frame's time stamp, if it names the frame."""


def scan_video(
    path: Path, cut_threshold: float, threads: int = 1, start: float = 0, end: float | None = None
) -> Scan:
    """From `start` to `end`, in seconds. Raises `BrokenVideo` where not one frame can be read."""
    stated_length(path, start, end)
    if threads > 1 or start:
        # Threads report damage differently, and nothing can be passed over on a faulty clock.
        with suppress(BrokenVideo):
            quick = _scan(path, cut_threshold, threads, start, end, skip=bool(start))
            if quick.stamps is not None:
                return quick
    return _scan(path, cut_threshold, 1, start, end, skip=False)


def _scan(
    path: Path, cut_threshold: float, threads: int, start: float, end: float | None, *, skip: bool
) -> Scan:
    first, zero = opening(path)
    stamps, size_from = list[int | None](), dict[int, tuple[int, int]]()
    cuts, bar_finder, interlaced = CutFinder(), BarFinder(), False
    thumbnail = PictureMaker(*THUMBNAIL_SIZE)
    with Decoder(path, threads) as decoder:
        # Smoothing the edges of blocks is a quarter of decoding, and no thumbnail shows it.
        decoder.stream.codec_context.options["skip_loop_filter"] = "all"
        tick, clock = decoder.time_base, Clock(decoder.frame_length, zero)
        progress = Progress(f"frames of {path.name}", end or decoder.stated_seconds, start)
        for frame in decoder.since(int((zero + start) / tick)) if skip and tick else decoder:
            if not stamps:
                skipped = sorted(s for s in decoder.stamps_before if s < (frame.pts or 0))
                for stamp in skipped:
                    clock.add(float(stamp * tick))
            if (size := upright_size(frame)) != next(reversed(size_from.values()), None):
                size_from[len(stamps)] = size
            stamps.append(frame.pts)
            cuts.add(thumbnail(frame))
            bar_finder.add(frame)
            interlaced |= frame.interlaced_frame
            progress.reach(time := clock.add(frame.time, plays_until(decoder, frame.key_frame)))
            if end and time > end + LOOKAHEAD_SECONDS:
                missing = 0.0
                break
        else:
            missing = decoder.seconds_missing()
        if not stamps:
            raise BrokenVideo(path, "none of its frames can be decoded")
        times = clock.times()
        last_length = np.median(np.diff(times)) if len(times) > 1 else decoder.frame_length
        held = min(float(frame.duration * tick), plays_until(decoder) - time)
        if max(held, last_length) > MIN_HOLD_SECONDS:
            last_length = held if held > 0 else decoder.frame_length

    length = float(max(times[-1], time) + last_length)
    if length <= start + MIN_STEP_SECONDS:
        raise BrokenVideo(path, f"it ends at {length:.1f} s, before `start`")
    problem = ""
    if missing > MAX_SHORTFALL_SECONDS:
        problem = f"cut off: {length:.1f} s of {length + missing:.1f} s can be read"
    elif decoder.damaged_packets:
        problem = f"damaged: {decoder.damaged_packets} frames are missing or spoiled"

    known = np.array([stamp for stamp in (*skipped, *stamps) if stamp is not None], np.int64)
    reliable = len(known) == len(times) and known[0] == first.pts and (np.diff(known) > 0).all()
    # A packet of an interlaced video may hold half a frame.
    reliable = reliable and not (problem or interlaced or (skip and clock.restarted))
    times, duration = times[len(skipped) :] - start, round(min(length, end or length) - start, 6)
    seconds_at = defaultdict[tuple[int, int], float](float)
    lengths = np.diff(times[list(size_from)].clip(0, duration), append=duration)
    for size, seconds in zip(size_from.values(), lengths, strict=True):
        seconds_at[size] += seconds
    size = max(seconds_at, key=seconds_at.__getitem__)
    bars = bar_finder.bars(*size) if len(seconds_at) == 1 else (0, 0)
    return Scan(
        *size,
        bars,
        duration,
        times,
        cuts.camera_shots(cut_threshold, np.prod(1 - 2 * np.divide(bars, size))),
        problem,
        len(skipped),
        known[len(skipped) :] if reliable else None,
    )
