"""Writing MP4 files that browsers play."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from courtside.files import atomic


def write_video(path: Path, pictures: Iterable[np.ndarray], fps: float, threads: int = 1) -> None:
    """RGB pictures -> H.264 in 4:2:0, with the index first. An odd row or column is dropped."""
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
        file.mux(stream.encode())
