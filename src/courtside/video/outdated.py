"""Recognising the indexes of videos that courtside 0.1 misread."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from av.stream import Disposition

from courtside.cache.store import Header
from courtside.video.clock import MAX_GAP_SECONDS, Clock, opening, plays_until
from courtside.video.decoder import BrokenVideo, Decoder
from courtside.video.length import stated_length
from courtside.video.picture import orientation, upright_size
from courtside.video.scan import MIN_HOLD_SECONDS

PROBES = 4
"""Places, spread over the video, at which the size of two key frames is looked at."""


def index_is_outdated(video: Path, header: Header) -> bool:
    """For the header of a `frames.h5` of that release. It decodes a few frames at most."""
    with suppress(BrokenVideo):
        seconds = stated_length(video, header.start, end := header.settings.get("end")).seconds
        first, zero = opening(video)
        with Decoder(video) as decoder:
            streams = decoder.container.streams.video
            stream = next(s for s in streams if Disposition.attached_pic not in s.disposition)
            is_late, is_mirrored = zero != (first.time or 0), sum(orientation(first)) % 2
            if is_late or is_mirrored or stream is not decoder.stream:
                return True
            if header.status == "broken":
                return "`start`" not in header.problem or _holds_a_frame(decoder)
            if decoder.is_streamed and header.problem.startswith("cut off"):
                return True
            may_hold = end or abs(seconds - header.duration) > MIN_HOLD_SECONDS
            if may_hold and _holds_a_frame(decoder):
                return True
            return bool(_sizes(decoder, zero, header) - {(header.width, header.height)})
    return False


def _holds_a_frame(decoder: Decoder) -> bool:
    clock, seconds = Clock(decoder.frame_length, decoder.start_time), 0.0
    for packet in decoder.packets():
        stamp = None if packet.pts is None else float(packet.pts * decoder.time_base)
        clock.add(stamp, plays_until(decoder, packet.is_keyframe))
        seconds = float((packet.duration or 0) * decoder.time_base)
    return seconds > MIN_HOLD_SECONDS or np.diff(clock.times()).max(initial=0) > MAX_GAP_SECONDS


def _sizes(decoder: Decoder, zero: float, header: Header) -> set[tuple[int, int]]:
    times = zero + header.start + header.duration * np.arange(PROBES) / PROBES
    return set(map(upright_size, decoder.key_frames(times, 2)))
