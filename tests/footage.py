"""Small videos whose content is known, in the forms that cameras and editors write."""

from fractions import Fraction

import av
import cv2
import h5py
import numpy as np

from courtside.stages.decode import decode
from courtside.video.reader import SampledVideo


def encode(
    path, pictures, fps=25, *, times=None, codec="libx264", pix_fmt="yuv420p", options=None,
    prepare=None, container_options=None, container=None,
):  # fmt: skip
    """`times` gives each picture's time in seconds. `prepare(stream)` may tag the stream."""
    rate = Fraction(fps).limit_denominator(1001)
    with av.open(str(path), "w", container, options=container_options or {}) as file:
        defaults = {"preset": "ultrafast", "crf": "16"} if codec == "libx264" else {}
        stream = file.add_stream(codec, rate, defaults | (options or {}))
        stream.pix_fmt = pix_fmt
        stream.codec_context.thread_count = 1
        if times is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        for number, picture in enumerate(pictures):
            if number == 0:
                stream.height, stream.width = picture.shape[:2]
                if prepare:
                    prepare(stream)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            if times is not None:
                frame.pts, frame.time_base = round(times[number] * 1000), Fraction(1, 1000)
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def add_silence(file, seconds):
    sound = file.add_stream("aac", 8000, layout="mono")
    frame = av.AudioFrame.from_ndarray(np.zeros((1, int(8000 * seconds)), "f4"), "fltp", "mono")
    frame.sample_rate, frame.pts = 8000, 0
    return [*sound.encode(frame), *sound.encode()]


def texture(seed, width=128, height=72, grain=6):
    coarse = np.random.default_rng(seed).integers(256, size=(height // grain, width // grain, 3))
    return cv2.resize(coarse.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)


def plain(level, width=64, height=48):
    return np.full((height, width, 3), level, np.uint8)


def index(video, fps=10):
    frames = video.parent / f"{video.name}.features" / "frames.h5"
    decode(video, frames, fps)
    return frames


def sampled(video, fps=10):
    return SampledVideo(video, index(video, fps))


def contents(cache):
    with h5py.File(cache) as file:
        return dict(file.attrs) | {name: dataset[:] for name, dataset in file.items()}
