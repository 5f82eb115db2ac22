"""The ball's visits to the hoop, from what the hoop judge saw in each sample."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks

from courtside.cache.records import HoopEvents
from courtside.narration.settings import FPS

MIN_ODDS, NEVER = -2.0, -20.0
"""Log-odds."""
MIN_GAP_SECONDS, RATTLE_SECONDS = 0.7, 1.3
"""Between two visits. Up to the longer, the second is a bounce unless somebody shot again."""
ROLL_SECONDS = 2.0
"""A ball that goes in without arriving may have rolled round the ring for so long."""
SETTLE_SECONDS = 1.3
"""How long after its arrival a ball may still drop in."""
MIN_MISS_SECONDS = 0.5
"""A hoop that is watched for less after the arrival cannot show a miss."""
FAINTER_ODDS = 4.0
"""A visit that is so much fainter than the next was only the ball on its way."""


class Visit(NamedTuple):
    start: float
    end: float
    """The first and the last arrival, in seconds."""
    arrival: float
    basket: float
    """Log-odds."""
    is_whole: bool
    """Whether the hoop was watched for long enough to see a miss."""
    bounce: float
    """When the ball last came to the ring, even if it did not go in."""


def find_visits(hoop: HoopEvents, shots: Sequence[float] = ()) -> list[Visit]:
    """In one camera shot. `shots` are the middles of those that the narrator is sure of."""
    arrival, basket = (np.where(hoop.watched, odds, NEVER) for odds in (hoop.arrival, hoop.basket))
    odds = np.pad(np.maximum(arrival, basket), 1, constant_values=NEVER)
    peaks = find_peaks(odds, MIN_ODDS, distance=MIN_GAP_SECONDS * FPS)[0] - 1
    starts, visits = (peaks - round(0.4 * FPS)).clip(0), list[Visit]()
    for start, peak, following in zip(starts, peaks, [*starts[1:], len(arrival)], strict=False):
        stop, near = peak + round(SETTLE_SECONDS * FPS), arrival[start : peak + 3]
        has_arrived = near.max() > MIN_ODDS
        first = start + near.argmax() if has_arrived else peak
        is_whole = bool(hoop.watched[first:stop].sum() >= MIN_MISS_SECONDS * FPS)
        most = basket[start : min(stop, following)].max()
        time = first / FPS
        visit = Visit(time, time, float(odds[peak + 1]), float(most), is_whole, time)
        wait = ROLL_SECONDS if most > 0 and not has_arrived else RATTLE_SECONDS
        if visits and _is_a_bounce(visits[-1], visit, shots, wait):
            visit = _joined(visits.pop(), visit)
        visits.append(visit)
    return visits


def _is_a_bounce(last: Visit, visit: Visit, shots: Sequence[float], wait: float) -> bool:
    shot_again = any(last.start < middle < visit.start for middle in shots)
    is_new = shot_again and min(last.arrival, visit.arrival) > 0
    return visit.start - last.bounce <= wait and not is_new


def _joined(first: Visit, second: Visit) -> Visit:
    return Visit(
        (second if first.arrival < second.arrival - FAINTER_ODDS else first).start,
        (second if second.basket > max(first.basket, MIN_ODDS) else first).end,
        max(first.arrival, second.arrival),
        max(first.basket, second.basket),
        second.is_whole or (first.is_whole and second.arrival < 0),
        second.start,
    )
