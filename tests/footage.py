"""Small videos whose content is known, in the forms that cameras and editors write."""

from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import h5py
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from courtside.stages.decode import decode
from courtside.stages.preview import preview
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


def joined(path, *parts):
    """Transport streams, one after the other."""
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def tagged(**tags):
    """A `prepare` that sets these on the encoder."""
    return lambda stream: [setattr(stream.codec_context, *tag) for tag in tags.items()]


def add_silence(file, seconds):
    sound = file.add_stream("aac", 8000, layout="mono")
    frame = av.AudioFrame.from_ndarray(np.zeros((1, int(8000 * seconds)), "f4"), "fltp", "mono")
    frame.sample_rate, frame.pts = 8000, 0
    return [*sound.encode(frame), *sound.encode()]


def with_beeps(
    path, beeps, seconds=4, codec="aac", rate=44100, layout="mono", delay=0, lost=(), times=None
):
    """Grey pictures, and a tone of 0.1 s at each time.

    The sound starts `delay` seconds after the pictures, and lacks the packets of the `lost` span.
    With `times`, in tenths of a second, the pictures are at those, each brighter than the last.
    """
    time = delay + np.arange(round((seconds - delay) * rate)) / rate
    tone = np.sin(2000 * np.pi * time) / 2 * sum((at <= time) & (time < at + 0.1) for at in beeps)
    channels = np.tile(tone.astype("f4"), (av.AudioLayout(layout).nb_channels, 1))
    with av.open(str(path), "w") as file:
        video = file.add_stream("libx264", 10, {"g": "1"} if times else {}, width=64, height=48)
        video.codec_context.thread_count = 1
        options = {"aac_coder": "fast"} if codec == "aac" else {}
        sound = file.add_stream(codec, rate, options, layout=layout)
        frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
        frame.sample_rate, frame.pts = rate, round(delay * rate)
        packets = [*sound.encode(frame), *sound.encode()]
        packets = [p for p in packets if not (lost and lost[0] < p.pts * p.time_base < lost[1])]
        for number, stamp in enumerate(times or range(seconds * 10)):
            picture = av.VideoFrame.from_ndarray(plain(10 * number if times else 99))
            picture.pts = stamp
            packets += video.encode(picture)
        file.mux(sorted([*packets, *video.encode()], key=lambda p: p.dts * p.time_base))
    return path


def with_second_streams_as_default(path):
    """The first pictures are dark and beep at 0.2 s. The second are grey and beep at 0.6 s."""
    first = with_beeps(path.with_name("1.mp4"), [0.2], 1, times=range(10))
    second = with_beeps(path.with_name("2.mp4"), [0.6], 1)
    with av.open(first) as one, av.open(second) as two, av.open(path, "w") as file:
        copies = {s: file.add_stream_from_template(s) for s in (*one.streams, *two.streams)}
        for stream, copy in copies.items():
            copy.disposition = av.stream.Disposition.default.value if stream.container is two else 0
        packets = [packet for packet in (*one.demux(), *two.demux()) if packet.size]
        for packet in sorted(packets, key=lambda p: p.dts * p.time_base):
            packet.stream = copies[packet.stream]
            file.mux(packet)
    return path


def beep_times(samples, rate):
    loud = np.flatnonzero(abs(samples) > 0.1) / rate
    return loud[np.diff(loud, prepend=-1) > 0.05]


def heard(path):
    """When each beep starts, and how long the sound lasts."""
    with av.open(path) as file:
        frames = list(file.decode(audio=0))
    samples, rate = np.hstack([frame.to_ndarray()[0] for frame in frames]), frames[0].rate
    return (beep_times(samples, rate) + frames[0].time).tolist(), len(samples) / rate


def texture(seed, width=128, height=72, grain=6):
    coarse = np.random.default_rng(seed).integers(256, size=(height // grain, width // grain, 3))
    return cv2.resize(coarse.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)


def plain(level, width=64, height=48):
    return np.full((height, width, 3), level, np.uint8)


def index(video, fps=10):
    frames = video.parent / f"{video.name}.features" / "frames.h5"
    decode(video, frames, fps)
    return frames


def previewed(video, copy, **settings):
    """The report's copy, with its poster beside it."""
    with TemporaryDirectory() as folder:
        stretch = {name: settings[name] for name in settings.keys() & {"start", "end"}}
        decode(video, frames := Path(folder, "frames.h5"), **stretch)
        preview(video, frames, copy, copy.with_suffix(".jpg"), **settings)
    return copy


def sampled(video, fps=10):
    return SampledVideo(video, index(video, fps))


def excerpt(video, start, end=None):
    decode(video, frames := video.with_name("excerpt.h5"), start=start, end=end)
    return SampledVideo(video, frames)


def contents(cache):
    with h5py.File(cache) as file:
        return dict(file.attrs) | {name: dataset[:] for name, dataset in file.items()}


def graphic(score, clock, left=300):
    """A picture with a scoreboard, or without one if there is no `score`."""
    pen = ImageDraw.Draw(image := Image.new("RGB", (1280, 720), (190, 150, 100)))
    if score:
        pen.rectangle((left, 640, left + 680, 690), (20, 22, 30))
        fields = [("OWL", 20, 26), (score[0], 110, 36), ("FOX", 210, 26), (score[1], 300, 36)]
        fields += [
            ("3rd", 410, 26),
            (f"{clock // 60}:{clock % 60:02}", 490, 28),
            (clock % 24, 610, 26),
        ]
        for text, x, size in fields:
            pen.text((left + x, 665), str(text), "white", ImageFont.load_default(size), "lm")
    return np.asarray(image)
