"""A video's sound, on a player's clock."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import av
import numpy as np

from courtside.video.clock import Clock, opening, plays_until
from courtside.video.decoder import Decoder

SAMPLE_RATE = 48000
MAX_JITTER_SAMPLES = SAMPLE_RATE // 50
"""Stamps are rounded, so a piece this little out of place is played without a gap."""
PREROLL_SECONDS = 0.5
"""Decoded before the start, since a packet needs those before it."""


def has_sound(path: Path) -> bool:
    with Decoder(path) as decoder:
        return decoder.sound is not None


def read_sound(path: Path, start: float, seconds: float) -> Iterator[np.ndarray]:
    """(2, samples) pieces that last exactly so long. They are silent where the video is."""
    done, length = 0, round(seconds * SAMPLE_RATE)
    for time, piece in _pieces(path, start - PREROLL_SECONDS):
        place = min(round((time - start) * SAMPLE_RATE), length)
        if done and abs(place - done) <= MAX_JITTER_SAMPLES and place < length:
            place = done
        yield from _silence(place - done)
        done = max(done, place)
        if (piece := piece[:, done - place : length - place]).size:
            yield piece
        if (done := done + piece.shape[1]) == length:
            return
    yield from _silence(length - done)


def _silence(samples: int) -> Iterator[np.ndarray]:
    for left in range(samples, 0, -SAMPLE_RATE):
        yield np.zeros((2, min(left, SAMPLE_RATE)), np.float32)


def _pieces(path: Path, since: float) -> Iterator[tuple[float, np.ndarray]]:
    """Stereo samples, with their time."""
    # A broadcast may change from stereo to surround sound and back.
    resampler = cache(lambda *_kind: av.AudioResampler("fltp", "stereo", SAMPLE_RATE))
    clock, time = Clock(1024 / SAMPLE_RATE, zero := opening(path)[1]), 0.0
    # The pictures' scan has reported any damage.
    with Decoder(path) as decoder, suppress(av.FFmpegError, IndexError):
        # Other containers may seek inexactly, or past a restart of the clock.
        if since > 0 and "mp4" in decoder.container.format.name:
            decoder.container.seek(int((zero + since) * av.time_base))
        for packet in decoder.container.demux(decoder.sound) if decoder.sound else ():
            if packet.pts is not None:
                time = clock.add(float(packet.pts * packet.time_base), plays_until(decoder))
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
                        time += piece.samples / SAMPLE_RATE
