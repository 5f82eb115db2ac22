"""Decoding a file frame by frame, the same way on every pass."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, groupby, islice, starmap, tee
from operator import itemgetter
from pathlib import Path
from typing import Self, cast

import av
from av.format import Flags
from av.stream import Disposition

from courtside import limits
from courtside.errors import CourtsideError

REORDERED_PACKETS = 16
"""The furthest that a frame is stored from its neighbour in time."""


class BrokenVideo(CourtsideError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}.")
        self.cause = cause


class Decoder:
    """The frames of the stream that a player chooses. Damage is skipped and counted.

    PyAV does not give a frame's pixel aspect ratio, so each frame carries it as `opaque`.
    """

    def __init__(self, path: Path, threads: int = 1) -> None:
        self.path, self.damaged_packets, self.sound_seconds_read = path, 0, 0.0
        self.stamps_before: list[int] = []
        """The stamps that `since` read on its way, of which it decoded only the last few."""
        self.read_until = 0.0
        """The end of the latest packet of any stream, on the file's clock."""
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
        self.stream = self._video_stream()
        self.stream.codec_context.thread_count = threads
        self.stream.codec_context.thread_type = "AUTO"
        self._first_coded_aspect = self.stream.codec_context.sample_aspect_ratio
        self.time_base = self.stream.time_base or Fraction(0)
        self.frame_length = float(1 / (self.stream.guessed_rate or self.stream.average_rate or 25))
        # Phones add tracks in codecs that FFmpeg lacks.
        sounds = self.container.streams.best("audio", self.stream), *self.container.streams.audio
        self.sound = cast(
            av.AudioStream | None, next((s for s in sounds if s and s.codec_context), None)
        )
        self.is_streamed = bool(
            Flags(self.container.format.flags) & (Flags.ts_discont | Flags.no_timestamps)
        )
        """Broadcasts, discs and raw streams have no header, and their clock may restart."""

    def _video_stream(self) -> av.VideoStream:
        streams = self.container.streams
        ranked = cast(av.VideoStream | None, streams.best("video")), *streams.video
        stream = next(
            (s for s in ranked if s and Disposition.attached_pic not in s.disposition), None
        )
        if stream is None:
            cause = "it has sound but no video" if streams.audio else "it has no video"
        elif stream.codec_context is None:
            cause = "its codec is not supported"
        elif max(stream.width, stream.height) > limits.LONGEST_SIDE:
            size = f"{stream.width} x {stream.height}"
            cause = f"its pictures are {size}, and the limit is {limits.LONGEST_SIDE} pixels a side"
        else:
            return stream
        self.container.close()
        raise BrokenVideo(self.path, cause)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.container.close()
        if isinstance(error, av.FFmpegError):
            raise BrokenVideo(self.path, f"FFmpeg cannot read it ({error.strerror})") from error

    def __iter__(self) -> Iterator[av.VideoFrame]:
        return self.decode(self.packets())

    def since(self, stamp: int) -> Iterator[av.VideoFrame]:
        """The frames from a little before this time stamp. Only for files with rising stamps."""
        packets = _leading_to_the_wanted(self._wanted_since(stamp))
        return self.decode(packet for _, packet, _ in packets)

    def only(self, stamps: Sequence[float]) -> Iterator[av.VideoFrame]:
        """The frames that show at these rising stamps, and those that they are predicted from."""
        codec = self.stream.codec_context

        def is_wanted(packet: av.Packet, following: float) -> bool:
            first, last = (bisect_left(stamps, stamp) for stamp in (packet.pts or 0, following))
            return first < last or first == len(stamps) or packet.pts is None

        def marked(_: int, packet: av.Packet, wanted: bool) -> av.Packet:
            # An HEVC frame that is no reference in its own layer may be one for a higher layer.
            may_go = codec.name == "h264" or packet.is_disposable
            codec.skip_frame = "NONREF" if may_go and not wanted else "DEFAULT"
            return packet

        packets = ((pair[0], is_wanted(*pair)) for pair in _with_following(self.packets()))
        for _, unbroken in groupby(_leading_to_the_wanted(packets), itemgetter(0)):
            yield from self.decode(starmap(marked, unbroken))
            codec.flush_buffers()

    def key_frames(self, times: Iterable[float], each: int = 1) -> Iterator[av.VideoFrame]:
        """So many from before each time on the file's clock, and none twice. Seeking is inexact."""
        seen = set[int | None]()
        for time in times:
            with suppress(av.FFmpegError):
                self.container.seek(int(time * av.time_base))
            keys = islice((packet for packet in self.packets() if packet.is_keyframe), each)
            fresh = {packet.pos: packet for packet in keys if packet.pos not in seen}
            seen.update(fresh)
            yield from self.decode(fresh.values())
            self.stream.codec_context.flush_buffers()

    def _wanted_since(self, stamp: int) -> Iterator[tuple[av.Packet, bool]]:
        has_begun = False
        for packet in self.packets():
            if packet.pts is None or packet.pts >= stamp:
                has_begun = True
            elif not (has_begun or packet.is_discard):
                self.stamps_before.append(packet.pts)
            yield packet, has_begun

    def decode(self, packets: Iterable[av.Packet]) -> Iterator[av.VideoFrame]:
        pixel_aspect = self.stream.sample_aspect_ratio
        for packet in chain(packets, [None]):
            try:
                frames = self.stream.decode(packet)
            except av.FFmpegError:
                self.damaged_packets += 1
                continue
            self.damaged_packets += any(frame.is_corrupt for frame in frames)
            for frame in frames:
                if frame.key_frame:
                    pixel_aspect = self._pixel_aspect()
                frame.opaque, frame.time_base = pixel_aspect, self.time_base
                yield frame

    def _pixel_aspect(self) -> Fraction | None:
        """The header's ratio overrules the codec's, unless that has changed since."""
        first, coded = self._first_coded_aspect, self.stream.codec_context.sample_aspect_ratio
        has_changed = self.is_streamed or (first and coded and coded != first)
        return coded if has_changed else self.stream.sample_aspect_ratio

    def packets(self) -> Iterator[av.Packet]:
        try:
            # At the end of a file in which a stream began late, PyAV may look that stream up.
            with suppress(IndexError):
                for packet in self.container.demux():
                    tick = float(packet.time_base or 0)
                    seconds = (packet.duration or 0) * tick
                    if packet.pts is not None:
                        self.read_until = max(self.read_until, packet.pts * tick + seconds)
                    if packet.stream is self.sound:
                        self.sound_seconds_read += seconds
                    elif packet.size and packet.stream is self.stream:
                        yield packet
        except av.FFmpegError:
            self.damaged_packets += 1

    @property
    def start_time(self) -> float:
        """Where a player begins, on the file's clock."""
        if not self.is_streamed:
            return (self.container.start_time or 0) / av.time_base
        # A broadcast's other programmes have other clocks.
        streams = filter(None, (self.stream, self.sound))
        starts = (s.start_time * (s.time_base or 0) for s in streams if s.start_time is not None)
        return float(min(starts, default=0))

    @property
    def stated_seconds(self) -> float:
        """The length that the file claims, or 0."""
        if self.container.format.name == "avi":
            # FFmpeg shortens an AVI's duration to fit its size, but keeps the count of frames.
            return self.stream.frames * float(self.time_base)
        if self.container.format.name == "asf":
            # Each stream claims the whole file's length, to which FFmpeg adds the latest start.
            return float((self.stream.duration or 0) * self.time_base)
        return (self.container.duration or 0) / av.time_base

    def seconds_missing(self) -> float:
        """How much longer the header says the file is than what was read. Call after decoding."""
        return 0 if self.is_streamed else max(self.stated_seconds - self.read_until, 0)


def _leading_to_the_wanted(
    packets: Iterable[tuple[av.Packet, bool]],
) -> Iterator[tuple[int, av.Packet, bool]]:
    """Those that the wanted ones or the last may rest on, each after the count of jumps so far.

    Seeking is inexact in many containers, and reading without decoding is quick. A key frame of an
    open group of pictures needs the group before it, so that is kept too.
    """
    waiting, latest_key, jumps = list[av.Packet](), 0, 0
    for packet, is_wanted in packets:
        if packet.is_keyframe:
            jumps += latest_key > 0
            del waiting[:latest_key]
            latest_key = len(waiting)
        if is_wanted:
            yield from ((jumps, earlier, False) for earlier in waiting)
            yield jumps, packet, True
            waiting, latest_key = [], 0
        else:
            waiting.append(packet)
    yield from ((jumps, earlier, False) for earlier in waiting)


def _with_following(packets: Iterable[av.Packet]) -> Iterator[tuple[av.Packet, float]]:
    """Each with the stamp of the frame that is shown after its own."""
    packets, ahead = tee(packets)
    stamps = (-math.inf if p.pts is None or p.is_discard else p.pts for p in ahead)
    near = deque(islice(stamps, REORDERED_PACKETS), 2 * REORDERED_PACKETS + 1)
    for packet in packets:
        near.extend(islice(stamps, 1))
        own = packet.pts or 0
        yield packet, min((stamp for stamp in near if stamp > own), default=math.inf)
