"""Running the geometry narrator over a camera shot of any length, a window at a time."""

from dataclasses import dataclass

import numpy as np
import torch

from courtside.cache.labels import NONE, Kind
from courtside.captioning.geometry.batch import collate
from courtside.captioning.geometry.cues import read_scene
from courtside.captioning.geometry.encoder import REACH
from courtside.captioning.geometry.narrator import GeometryNarrator, Reading
from courtside.corpus.vocabulary import Vocabulary
from courtside.perception.geometry import sizes
from courtside.training.geometry.examples import make_example
from courtside.training.geometry.scenes import VideoScenes

WINDOW = 600
MARGIN = REACH + 80
"""Samples that are read on either side of a window. The cues are smoothed over several seconds."""
CLOSE_UP = 0.7
"""Players this tall, in picture heights, leave no room for the play."""


@dataclass(frozen=True)
class ShotReading:
    """Time is the first axis throughout."""

    reading: Reading
    track: np.ndarray
    """(T, players), in the order of `reading.holder`."""
    team: np.ndarray
    ball_seen: np.ndarray
    rim_seen: np.ndarray
    wide: np.ndarray
    """There are players, and it is no close-up."""


@torch.inference_mode()
def read_shot(model: GeometryNarrator, video: VideoScenes, shot: slice) -> ShotReading:
    """Windows are joined before events are sought, so none is lost or doubled at their edges."""
    device, readings, facts = next(model.parameters()).device, [], []
    for start in range(shot.start, shot.stop, WINDOW):
        first = max(start - MARGIN, shot.start)
        scene = video.read(slice(first, min(start + WINDOW + MARGIN, shot.stop)))
        own = slice(start - first, start - first + WINDOW)
        # The mirror image is the same play, and a second opinion on it.
        views = [make_example(v, model.settings, Vocabulary([])) for v in (scene, scene.mirrored())]
        readings.append([v.mean(0)[own] for v in model.read(collate(views).to(device))])

        found, slot = scene.entities[own], read_scene(scene, (), 0).slot[own]
        track, team = (
            np.where(slot == NONE, NONE, np.take_along_axis(v, slot, 1))
            for v in (found.track, found.team)
        )
        playing = found.role == Kind.PLAYER
        small = playing & (sizes(found.boxes)[..., 1] < CLOSE_UP)
        facts.append(
            (track, team, found.ball_seen, found.rim_seen, 2 * small.sum(1) > playing.sum(1))
        )
    reading = Reading(*map(torch.cat, zip(*readings, strict=True)))
    return ShotReading(reading, *map(np.concatenate, zip(*facts, strict=True)))
