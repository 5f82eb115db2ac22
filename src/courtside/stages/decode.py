"""Video -> `frames.h5`: which frames are sampled, the camera cuts, and the video's status."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from courtside.cache.records import Frames, Record, Stamps
from courtside.cache.store import Header, write_cache
from courtside.cache.timeline import sample_frames
from courtside.settings.perception import DecodeSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.video.decoder import BrokenVideo
from courtside.video.fingerprint import fingerprint
from courtside.video.scan import scan_video

log = logging.getLogger(__name__)


def decode(
    video: Path,
    output: Path,
    fps: float = 10.0,
    settings: DecodeSettings = DecodeSettings(),
    compute: Compute = Compute(),
    start: float = 0.0,
    end: float | None = None,
    expected_fingerprint: str | None = None,
) -> None:
    """The stretch from `start` to `end` becomes a clip of its own, with times from 0.

    A broken video gets an empty index that holds the cause, so that other videos can go on.
    """
    content, index = expected_fingerprint or fingerprint(video), list[Record]()
    try:
        scan = scan_video(video, settings.cut_threshold, compute.threads, start, end)
        if fingerprint(video) != content:
            raise BrokenVideo(video, "it is still being written. Run again once it is whole")
    except BrokenVideo as error:
        header = Header(content, 0, 0, 0.0, fps, "broken", error.cause)
        time = np.zeros(0)
        index.append(Frames(time, time, time))
    else:
        status = "partial" if scan.problem else "ok"
        across, down = scan.bars if settings.crop_bars else (0, 0)
        size = scan.width - 2 * across, scan.height - 2 * down
        header = Header(content, *size, scan.duration, fps, status, scan.problem)
        header = replace(header, bar_width=across, bar_height=down)
        time, chosen = sample_frames(scan.frame_times, scan.duration, fps)
        camera_shots = scan.camera_shots[chosen] - scan.camera_shots[chosen[0]]
        index.append(Frames(scan.first_frame + chosen, scan.frame_times[chosen], camera_shots))
        if scan.stamps is not None:
            index.append(Stamps(scan.stamps[chosen]))
    if header.problem:
        log.warning("%s: %s.", video, header.problem)
    made_with = {"fps": fps, "settings": settings, "start": start, "end": end}
    with write_cache(
        output, derive(replace(header, start=start), "decode", **made_with), time
    ) as cache:
        for record in index:
            cache.extend(record)
        cache.note(clock="player")
