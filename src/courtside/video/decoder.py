"""Decoding a file frame by frame, the same way on every pass."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Self

import av
from av.stream import Disposition

from courtside import limits
from courtside.errors import CourtsideError

THINNED = ("h264",)
"""The codecs whose frames can be left out one by one. HEVC's may be needed by a higher layer."""


class BrokenVideo(CourtsideError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}.")
        self.cause = cause


class Decoder:
    """The frames of a file's main video stream. Damage is skipped and counted."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        self.damaged_packets = 0
        self.stamps_before: list[int] = []
        """The stamps that `since` read on its way, of which it decoded only the last few."""
        self.read_until = 0.0
        """The end of the latest packet of any stream, on the file's own clock."""
        try:
            if (size := path.stat().st_size) == 0:
                raise BrokenVideo(path, "the file is empty")
            if size > limits.VIDEO_BYTES:
                raise BrokenVideo(path, f"it is past the limit of {limits.VIDEO_BYTES / 1e12:g} TB")
            # An absolute path cannot be taken for one of FFmpeg's protocols.
            self.container = av.open(str(path.absolute()), metadata_errors="replace")
        except OSError as error:
            raise BrokenVideo(path, f"the file cannot be read ({error.strerror})") from error
        except av.FFmpegError as error:
            cause = "it is not a video, or it was cut off before its index was written"
            raise BrokenVideo(path, cause) from error

        streams = self.container.streams
        moving = [s for s in streams.video if not s.disposition & Disposition.attached_pic]
        if not moving or moving[0].codec_context is None:
            cause = "it has sound but no video" if streams.audio else "it has no video"
            self.container.close()
            raise BrokenVideo(path, "its codec is not supported" if moving else cause)
        self.stream = moving[0]
        if max(self.stream.width, self.stream.height) > limits.LONGEST_SIDE:
            cause = f"its pictures are {self.stream.width} x {self.stream.height}, and the limit is"
            self.container.close()
            raise BrokenVideo(path, f"{cause} {limits.LONGEST_SIDE} pixels a side")
        self.stream.codec_context.thread_count = threads
        self.stream.codec_context.thread_type = "AUTO"
        self.time_base = self.stream.time_base or Fraction(0)
        self.pixel_aspect = self.stream.sample_aspect_ratio or Fraction(1)
        self.frame_length = float(1 / (self.stream.guessed_rate or self.stream.average_rate or 25))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.container.close()

    def __iter__(self) -> Iterator[av.VideoFrame]:
        return self._decode(self._packets())

    def since(self, stamp: int) -> Iterator[av.VideoFrame]:
        """The frames from a little before this time stamp. Only for files with rising stamps."""
        return self._decode(self._packets_since(stamp))

    def only(self, stamps: Sequence[int]) -> Iterator[av.VideoFrame]:
        """The frames with these rising stamps, and those that they are predicted from."""
        wanted, codec = set(stamps), self.stream.codec_context

        def marked(packet: av.Packet | None) -> av.Packet | None:
            needed = packet is None or packet.pts is None or packet.pts in wanted
            codec.skip_frame = "DEFAULT" if needed else "NONREF"
            return packet

        packets = self._packets_since(stamps[0])
        return self._decode(map(marked, packets) if codec.name in THINNED else packets)

    def _packets_since(self, stamp: int) -> Iterator[av.Packet | None]:
        # Seeking is inexact in many containers, and reading without decoding is quick. A key frame
        # of an open group of pictures needs the group before it, so that is kept too.
        packets, earlier, latest = self._packets(), list[av.Packet](), list[av.Packet]()
        for packet in packets:
            if packet is None or packet.pts is None or packet.pts >= stamp:
                return chain(earlier, latest, [packet], packets)
            if packet.is_keyframe:
                earlier, latest = latest, []
            latest.append(packet)
            self.stamps_before += [packet.pts] * (not packet.is_discard)
        return packets

    def _decode(self, packets: Iterable[av.Packet | None]) -> Iterator[av.VideoFrame]:
        for packet in packets:
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                self.damaged_packets += 1
            else:
                self.damaged_packets += any(frame.is_corrupt for frame in frames)
                yield from frames

    def _packets(self) -> Iterator[av.Packet | None]:
        try:
            for packet in self.container.demux():
                if packet.pts is not None and packet.time_base:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    self.read_until = max(self.read_until, end)
                if packet.size and packet.stream.index == self.stream.index:
                    yield packet
        except av.FFmpegError:
            self.damaged_packets += 1
        yield None

    def count_packets(self) -> int:
        return sum(packet is not None for packet in self._packets())

    @property
    def stated_seconds(self) -> float:
        """The length that the file claims, or 0."""
        if self.container.format.name == "avi":
            # FFmpeg shortens an AVI's duration to fit its size, but keeps the count of frames.
            return self.stream.frames * float(self.time_base)
        return (self.container.duration or 0) / av.time_base

    def seconds_missing(self) -> float:
        """How much longer the file says it is than what was found in it. Call after decoding."""
        return max(self.stated_seconds - self.read_until, 0)
