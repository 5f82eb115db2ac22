"""From a file's time stamps to the times that a player shows."""

from pathlib import Path

import av
import numpy as np

from courtside import limits
from courtside.video.decoder import BrokenVideo, Decoder

MIN_DELAY_SECONDS = 0.1
"""A picture that starts less than this after the sound starts with it: encoders add as much."""
MAX_STEP_BACK_SECONDS = 1.0
MAX_GAP_SECONDS = 60.0
"""A clock that jumps further was restarted, as in joined recordings, unless the file plays on."""
MIN_STEP_SECONDS = 0.001


def opening(path: Path) -> tuple[av.VideoFrame, float]:
    """The first frame, and the time on the file's clock that a player calls 0."""
    with Decoder(path) as decoder:
        if (first := next(iter(decoder), None)) is None:
            raise BrokenVideo(path, "none of its frames can be decoded")
        # AVI has no times of showing, and FFmpeg's guess is a few frames late.
        is_avi = decoder.container.format.name == "avi"
        delay = 0 if is_avi else (first.time or 0) - decoder.start_time
        is_late = MIN_DELAY_SECONDS < delay < plays_until(decoder) + MAX_GAP_SECONDS
        return first, decoder.start_time if is_late else first.time or 0


def plays_until(decoder: Decoder, key_frame: bool = True) -> float:
    """The time up to which the file surely plays on, so that a gap is a frame held on screen."""
    if decoder.is_streamed and (decoder.sound or key_frame):
        # Its stated length includes any jump. But a new recording starts with a key frame.
        return decoder.sound_seconds_read
    return decoder.stated_seconds or limits.HOURS * 3600


class Clock:
    """Turns time stamps, in the order of decoding, into rising times. `zero` is from `opening`."""

    def __init__(self, frame_length: float, zero: float) -> None:
        self._frame_length, self._offset, self.restarted = frame_length, -zero, False
        self._times: list[float] = []

    def add(self, stamp: float | None, plays_until: float = 0) -> float:
        """Returns the frame's time, to within a few frames."""
        times = self._times
        expected = times[-1] + self._frame_length if times else 0.0
        time = expected if stamp is None else stamp + self._offset
        earliest = expected - MAX_STEP_BACK_SECONDS
        if len(times) > 1 and times[-2] < time < min(earliest, times[-2] + MAX_STEP_BACK_SECONDS):
            # The last stamp alone was out of line, so it was damaged.
            times[-1] = (times[-2] + time) / 2
        elif times and not earliest < time < max(expected, plays_until) + MAX_GAP_SECONDS:
            self._offset, time, self.restarted = expected - (stamp or 0), expected, True
        times.append(time)
        return time

    def times(self) -> np.ndarray:
        # AVI stamps frames in the order stored, while the decoder returns them in the order shown.
        rising = np.sort(self._times)
        # Frames that share a stamp are moved apart, so that speeds between them stay finite.
        steps = MIN_STEP_SECONDS * np.arange(len(rising))
        rising = np.maximum.accumulate(rising - steps) + steps
        # A first frame that is late is on screen from the start.
        return np.append(0, rising[1:] - min(rising[0], 0))
