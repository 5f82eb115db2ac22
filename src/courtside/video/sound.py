"""A video's sound, on the clock of its pictures."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import av
import numpy as np

from courtside.video.decoder import Decoder
from courtside.video.scan import Clock

RATE = 48000
SLACK = RATE // 50
"""Stamps are rounded, so a piece this few samples out of place is played without a gap."""
WARM_UP = 0.5
"""Seconds that are decoded before the start, since a packet needs those before it."""


def has_sound(path: Path) -> bool:
    with Decoder(path) as decoder:
        return _main_stream(decoder) is not None


def read_sound(path: Path, start: float, seconds: float) -> Iterator[np.ndarray]:
    """(2, samples) pieces that last exactly so long. They are silent where the video is."""
    done, length = 0, round(seconds * RATE)
    for time, piece in _pieces(path, start - WARM_UP):
        place = min(round((time - start) * RATE), length)
        if done and abs(place - done) <= SLACK and place < length:
            place = done
        yield from _silence(place - done)
        done = max(done, place)
        if (piece := piece[:, done - place : length - place]).size:
            yield piece
        if (done := done + piece.shape[1]) == length:
            return
    yield from _silence(length - done)


def _silence(samples: int) -> Iterator[np.ndarray]:
    for left in range(samples, 0, -RATE):
        yield np.zeros((2, min(left, RATE)), np.float32)


def _main_stream(decoder: Decoder) -> av.AudioStream | None:
    """Phones add tracks in codecs of their own."""
    return next((own for own in decoder.container.streams.audio if own.codec_context), None)


def _pieces(path: Path, since: float) -> Iterator[tuple[float, np.ndarray]]:
    """Stereo samples, with their time from the first picture."""
    with Decoder(path) as decoder:
        first = next(iter(decoder), None)
        origin = float((first.pts or 0) * decoder.time_base) if first else 0.0
    # A broadcast may change from stereo to surround sound and back.
    resampler = cache(lambda *_kind: av.AudioResampler("fltp", "stereo", RATE))
    clock, lead, time = Clock(1024 / RATE), None, 0.0
    # The pictures' scan has reported any damage.
    with Decoder(path) as decoder, suppress(av.FFmpegError):
        stream = _main_stream(decoder)
        for packet in decoder.container.demux(stream) if stream else ():
            if packet.pts is not None:
                stamp = float(packet.pts * packet.time_base)
                lead = stamp - origin if lead is None else lead
                time = clock.add(stamp) + lead
                if time + float((packet.duration or 0) * packet.time_base) < since:
                    continue
            with suppress(av.FFmpegError):
                for frame in packet.decode():
                    if frame.pts is not None and packet.pts is not None:
                        # An encoder's lead-in has been dropped from the packet.
                        time += float((frame.pts - packet.pts) * packet.time_base)
                    kind = frame.format.name, frame.layout.name, frame.sample_rate
                    for piece in resampler(*kind).resample(frame):
                        yield time, piece.to_ndarray()
                        time += piece.samples / RATE
