"""Writing MP4 files that browsers play."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from courtside.files import atomic
from courtside.video.decoder import BrokenVideo, Decoder
from courtside.video.sound import SAMPLE_RATE

MEDIA_FPS = 30
"""Of a report's copies, and so of highlights."""
TAG = "Made by courtside"


def write_video(
    path: Path,
    pictures: Iterable[np.ndarray],
    fps: float,
    threads: int = 1,
    sound: Iterator[np.ndarray] | None = None,
    *,
    tagged: bool = False,
) -> None:
    """RGB pictures -> H.264 in 4:2:0, with the index first. An odd row or column is dropped.

    `sound` is as `read_sound` gives it, and ends with the pictures. Results are `tagged`, so that
    they are never taken for input.
    """
    deque(writing_video(path, pictures, fps, threads, sound, tagged=tagged), 0)


def writing_video(
    path: Path,
    pictures: Iterable[np.ndarray],
    fps: float,
    threads: int,
    sound: Iterator[np.ndarray] | None,
    *,
    tagged: bool,
) -> Iterator[None]:
    """The same, a picture at each step."""
    with (
        atomic(path) as partial,
        av.open(str(partial.absolute()), "w", "mp4", options={"movflags": "+faststart"}) as file,
    ):
        if tagged:
            file.metadata["comment"] = TAG
        rate = Fraction(fps).limit_denominator(1001)
        stream = file.add_stream("libx264", rate, {"preset": "veryfast", "crf": "23"})
        stream.pix_fmt = "yuv420p"
        stream.codec_context.thread_count = threads
        stream.codec_context.colorspace = Colorspace.ITU709
        stream.codec_context.color_range = ColorRange.MPEG
        if sound:
            track = file.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="stereo")
        samples = 0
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
            while sound and samples < (number + 1) / fps * SAMPLE_RATE:
                if (piece := next(sound, None)) is None:
                    break
                audio = av.AudioFrame.from_ndarray(np.ascontiguousarray(piece), "fltp", "stereo")
                audio.sample_rate, audio.pts = SAMPLE_RATE, samples
                file.mux(track.encode(audio))
                samples += audio.samples
            yield
        file.mux(stream.encode())
        if sound:
            file.mux(track.encode())


def made_by_courtside(path: Path) -> bool:
    with suppress(BrokenVideo), Decoder(path) as decoder:
        return decoder.container.metadata.get("comment") == TAG
    return False
