"""Whether a video's play is filmed from afar. Stages then read it in larger pictures."""

import math

import numpy as np

from courtside.loaded import kept_loaded
from courtside.perception.backends import load_shipped_detector
from courtside.perception.detector.distance import MAX_DISTANT_HEIGHT, usual_height
from courtside.settings.perception import SegmentSettings
from courtside.settings.section import Compute
from courtside.video.glances import glances
from courtside.video.reader import SampledVideo

GLANCE_SECONDS, MAX_GLANCES = 4.0, 15


@kept_loaded
def is_distant(source: SampledVideo, compute: Compute) -> bool:
    """By the shipped detector, so that no stage depends on another's settings. Two stages ask."""
    detector, live = load_shipped_detector(compute), source.time[~source.is_break]
    count = min(math.ceil(len(live) / source.header.fps / GLANCE_SECONDS), MAX_GLANCES)
    times = live[(len(live) * (np.arange(count) + 0.5) / count).astype(int)]
    heights = np.array(
        [
            usual_height(detector.find_people([picture])[0], source.header.aspect)
            for _, picture in glances(source, times, SegmentSettings().people_size)
        ]
    )
    return bool(np.sum(heights <= MAX_DISTANT_HEIGHT) > np.sum(heights > MAX_DISTANT_HEIGHT))
