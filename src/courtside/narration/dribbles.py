"""A dribble is one play, though the network sees it a few seconds at a time."""

from collections.abc import Sequence
from dataclasses import replace

from courtside.basketball.actions import Action
from courtside.narration.settings import FPS
from courtside.narration.spotting import Spot

MAX_GAP_SECONDS = 1.0
"""A longer gap may hide a pass."""


def join_dribbles(spots: Sequence[Spot]) -> list[Spot]:
    """`spots` are in time order."""
    joined: list[Spot] = []
    for spot in spots:
        last = joined[-1] if joined else None
        goes_on = last and last.family is spot.family is Action.DRIBBLE
        if last and goes_on and spot.start - last.end <= MAX_GAP_SECONDS:
            start, end = min(last.start, spot.start), max(last.end, spot.end)
            surer, middle = max(last, spot, key=lambda part: part.score), (start + end) / 2
            # A play's words are learned at its middle.
            sample = sorted([last.sample, round(middle * FPS), spot.sample])[1]
            joined[-1] = replace(surer, sample=sample, middle=middle, length=end - start)
        else:
            joined.append(spot)
    return joined
