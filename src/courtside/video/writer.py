"""Writing MP4 files that browsers play."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace

from courtside.files import atomic
from courtside.video.sound import RATE


def write_video(
    path: Path,
    pictures: Iterable[np.ndarray],
    fps: float,
    threads: int = 1,
    sound: Iterator[np.ndarray] | None = None,
) -> None:
    """RGB pictures -> H.264 in 4:2:0, with the index first. An odd row or column is dropped.

    `sound` is as `read_sound` gives it, and ends with the pictures.
    """
    with (
        atomic(path) as partial,
        av.open(str(partial.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as file,
    ):
        rate = Fraction(fps).limit_denominator(1001)
        stream = file.add_stream("libx264", rate, {"preset": "veryfast", "crf": "23"})
        stream.pix_fmt = "yuv420p"
        stream.codec_context.thread_count = threads
        stream.codec_context.colorspace = Colorspace.ITU709
        stream.codec_context.color_range = ColorRange.MPEG
        track = _SoundTrack(file, sound) if sound else None
        for number, picture in enumerate(pictures):
            height, width = (side // 2 * 2 for side in picture.shape[:2])
            if number == 0:
                stream.width, stream.height = width, height
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture[:height, :width]))
            frame = frame.reformat(
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            file.mux(stream.encode(frame))
            if track:
                track.reach((number + 1) / fps)
        file.mux(stream.encode())
        if track:
            file.mux(track.stream.encode())


class _SoundTrack:
    def __init__(self, file: OutputContainer, sound: Iterator[np.ndarray]) -> None:
        self.stream = file.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="stereo")
        self._file, self._sound, self._samples = file, sound, 0

    def reach(self, seconds: float) -> None:
        while self._samples < seconds * RATE and (piece := next(self._sound, None)) is not None:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(piece), "fltp", "stereo")
            frame.sample_rate, frame.pts = RATE, self._samples
            self._file.mux(self.stream.encode(frame))
            self._samples += frame.samples
