"""Video -> `frames.h5`: which frames are sampled, the camera cuts, and the video's status."""

import logging
from pathlib import Path

import numpy as np

from courtside.cache.records import Frames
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
) -> None:
    """A broken video gets an empty index that holds the cause, so that other videos can go on."""
    content = fingerprint(video)
    try:
        scan = scan_video(video, settings.cut_threshold, compute.threads)
    except BrokenVideo as error:
        header = Header(content, 0, 0, 0.0, fps, "broken", error.cause)
        time = np.zeros(0)
        index = Frames(time, time, time)
    else:
        status = "partial" if scan.problem else "ok"
        header = Header(content, scan.width, scan.height, scan.duration, fps, status, scan.problem)
        time, chosen = sample_frames(scan.frame_times, scan.duration, fps)
        index = Frames(chosen, scan.frame_times[chosen], scan.shots[chosen])
    if header.problem:
        log.warning("%s: %s.", video, header.problem)
    with write_cache(output, derive(header, "decode", fps=fps, settings=settings), time) as cache:
        cache.extend(index)
