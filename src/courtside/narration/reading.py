"""Running the geometry narrator over a camera shot of any length, a window at a time."""

from dataclasses import dataclass

import numpy as np
import torch

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Entities, HoopEvents, Hoops
from courtside.corpus.vocabulary import Vocabulary
from courtside.narration.batch import collate
from courtside.narration.cues import read_scene
from courtside.narration.encoder import REACH_SAMPLES
from courtside.narration.examples import make_example
from courtside.narration.formation import team_1_is_further_out
from courtside.narration.network import GeometryNarrator, Reading
from courtside.narration.scenes import VideoScenes
from courtside.perception.geometry import sizes

WINDOW_SAMPLES = 600
MARGIN_SAMPLES = REACH_SAMPLES + 80
"""Read on either side of a window. The cues are smoothed over several seconds."""
CLOSE_UP_HEIGHT = 0.7
"""Players this tall, in picture heights, leave no room for the play."""


@dataclass(frozen=True)
class SceneReading:
    """Time is the first axis throughout."""

    reading: Reading
    hoops: Hoops
    hoop_events: HoopEvents
    people: Entities
    camera_affine: np.ndarray
    aspect: float
    track: np.ndarray
    """(T, players), in the order of `reading.holder`."""
    team: np.ndarray
    ball_seen: np.ndarray
    rim_seen: np.ndarray
    wide: np.ndarray
    """There are players, and it is no close-up."""
    formation: np.ndarray
    """How much further from the hoop team 1 stands than team 0."""


@torch.inference_mode()
def read_camera_shot(model: GeometryNarrator, video: VideoScenes, samples: slice) -> SceneReading:
    """Windows are joined before events are sought, so none is lost or doubled at their edges."""
    device, readings, columns = next(model.parameters()).device, [], []
    for start in range(samples.start, samples.stop, WINDOW_SAMPLES):
        first = max(start - MARGIN_SAMPLES, samples.start)
        stop = min(start + WINDOW_SAMPLES + MARGIN_SAMPLES, samples.stop)
        scene = video.read(slice(first, stop), model.settings)
        window = slice(start - first, start - first + WINDOW_SAMPLES)
        # The mirror image is the same play, and a second opinion on it.
        views = [make_example(v, model.settings, Vocabulary([])) for v in (scene, scene.mirrored())]
        readings.append([v.mean(0)[window] for v in model.read(collate(views).to(device))])

        entities, slot = scene.entities[window], read_scene(scene, (), 0).slot[window]
        track, team = (
            np.where(slot == NONE, NONE, np.take_along_axis(v, slot, 1))
            for v in (entities.track, entities.team)
        )
        playing = entities.role == Kind.PLAYER
        small = playing & (sizes(entities.boxes)[..., 1] < CLOSE_UP_HEIGHT)
        wide, formation = (
            2 * small.sum(1) > playing.sum(1),
            team_1_is_further_out(entities, scene.aspect),
        )
        columns.append((track, team, entities.ball_seen, entities.rim_seen, wide, formation))
    reading = Reading(*map(torch.cat, zip(*readings, strict=True)))
    return SceneReading(
        reading,
        *video.hoop(samples),
        video.record("entities", Entities, samples),
        video.camera_affine(samples),
        video.header.aspect,
        *map(np.concatenate, zip(*columns, strict=True)),
    )
