"""The memory and time to ask a cluster for, from the costs in the stage table."""

import math

from courtside.settings.run import Settings
from courtside.stages.table import STAGES, Cost, VideoStage, sharing_decoding
from courtside.video.length import Length

THOROUGH_FACTOR = 2.1
"""How many times as long that preset takes, over all stages."""
FP32_FACTOR = 2.5
"""An allowance for a node without int8. The other backends' costs are already those of fp32."""
OVERHEAD_MB = 1500
"""For Snakemake, the models of a group's earlier jobs, and converting a network."""
MB_PER_HOUR = 400
"""Of video: some stages hold a few numbers for every frame."""
START_UP_SECONDS = 120
"""With libraries on a network disk. The jobs of a group pay it once among them."""
SLOW_NODE_FACTOR = 2
GROUPED_SECONDS = 60
"""Shorter videos have their jobs grouped."""
MAX_THREADS, THREADS_POWER = 8, 0.7
"""Beyond the first, a stage waits for its decoder. Threads do not all stay busy."""


def threads_each(cores: int, videos: int) -> int:
    return max(min(cores // videos, MAX_THREADS), 1)


def busy_cores(cores: int, videos: int) -> float:
    return min(cores, videos) * threads_each(cores, videos) ** THREADS_POWER


def memory_mb(stage: str, settings: Settings, length: Length, attempt: int) -> int:
    held_mb = MB_PER_HOUR * length.seconds / 3600 * settings.fps / 10
    return math.ceil((_cost(stage, settings).megabytes + OVERHEAD_MB + held_mb) * attempt)


def minutes(stage: str, settings: Settings, length: Length, threads: int, attempt: int) -> int:
    pace = _cost(stage, settings).cpu_seconds * max(settings.fps / 10, 1)
    if settings.preset == "thorough":
        pace *= THOROUGH_FACTOR
    if isinstance(row := STAGES[stage], VideoStage) and row.video:
        pace += _cost("decode", settings).cpu_seconds * max(length.density - 1, 0)
    seconds = SLOW_NODE_FACTOR * pace * length.seconds / threads**THREADS_POWER
    if length.seconds >= GROUPED_SECONDS:
        seconds += START_UP_SECONDS
    return max(math.ceil(seconds / 60), 1) * attempt


def uses_gpu(stage: str, settings: Settings) -> bool:
    row = STAGES[stage]
    return row.gpu or (isinstance(row, VideoStage) and row.backend(settings) is not None)


def _cost(stage: str, settings: Settings) -> Cost:
    """With that of the stages which its job may do too."""
    row = STAGES[stage]
    if isinstance(row, VideoStage) and (backend := row.backend(settings)):
        return row.backends[backend].cost
    followers = sharing_decoding(row, settings) if isinstance(row, VideoStage) else []
    costs = [each.cost for each in (row, *followers) if each.cost]
    seconds = FP32_FACTOR * sum(cost.cpu_seconds for cost in costs)
    return Cost(max(cost.megabytes for cost in costs), seconds)
