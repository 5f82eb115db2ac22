"""The memory and time to ask a cluster for.

The stages of the caches are from benchmarks/extraction.py with `precision=fp32 warm=false`, and
from the full stack and the plain loop in docs/speed.md. The paces of `overlay` and `preview` are
from `courtside estimate` on the same video. The rest are generous guesses.
"""

import math
from typing import NamedTuple

from courtside.settings.run import Settings
from courtside.video.length import Length


class Need(NamedTuple):
    megabytes: int
    """At the peak, in a process of its own."""
    pace: float
    """CPU-seconds for a second of 720p video at 10 samples a second, in fp32."""


NEEDS = {
    "simulate": Need(200, 2),
    "decode": Need(160, 0.13),
    "court": Need(500, 2.15),
    "ultralytics": Need(1450, 5.7),
    "dis": Need(240, 0.34),
    "ptlflow": Need(1500, 37),
    "track": Need(220, 0.09),
    "blazepose": Need(320, 0.45),
    "mmpose": Need(1500, 10),
    "descriptors": Need(160, 0.01),
    "regions": Need(290, 0.4),
    "clips": Need(330, 0.42),
    "caption": Need(900, 0.03),
    "overlay": Need(300, 0.4),
    "preview": Need(300, 0.9),
    "export_tracks": Need(100, 0.01),
}
THOROUGH = 2.1
"""How many times as long that preset takes, over all stages."""

READS_VIDEO = ("decode", "segment", "flow", "pose", "regions", "clips", "overlay", "preview")

AROUND_A_JOB = 1500
"""Megabytes for Snakemake, the models of a group's earlier jobs, and converting a network."""
PER_HOUR = 400
"""Megabytes for each hour of video: some stages hold a few numbers for every frame."""
START_UP = 120
"""Seconds, with libraries on a network disk. The jobs of a group pay it once among them."""
SLOWER_NODE = 2

SHORT = 60
"""Videos of fewer seconds have their jobs grouped."""


def memory_mb(stage: str, settings: Settings, length: Length, attempt: int) -> int:
    held = PER_HOUR * length.seconds / 3600 * settings.fps / 10
    return math.ceil((NEEDS[_kind(stage, settings)].megabytes + AROUND_A_JOB + held) * attempt)


def minutes(stage: str, settings: Settings, length: Length, threads: int, attempt: int) -> int:
    kind = _kind(stage, settings)
    pace = NEEDS[kind].pace * max(settings.fps / 10, 1)
    pace *= THOROUGH if settings.preset == "thorough" else 1
    pace += NEEDS["decode"].pace * max(length.density - 1, 0) * (stage in READS_VIDEO)
    # Threads do not all stay busy.
    seconds = SLOWER_NODE * pace * length.seconds / threads**0.7
    return max(math.ceil((START_UP * (length.seconds >= SHORT) + seconds) / 60), 1) * attempt


def _kind(stage: str, settings: Settings) -> str:
    return getattr(getattr(settings, stage, None), "backend", stage)
