"""Caches written straight from simulated games, with no pictures and no networks."""

from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
from scenes import NAVY, WHITE

from courtside.cache.records import CameraMotion, Descriptors, Detections, Entities, Frames, Hoops
from courtside.cache.store import Cache, Header, write_cache
from courtside.corpus.annotations import Annotation
from courtside.simulation.game.clips import simulate_clips


@cache
def clips(count, seed=99):
    """Broadcast clips of games that no shipped weights have met."""
    every = (clip for game in range(count) for clip in simulate_clips([2**31, seed, game]))
    return list(islice((clip for clip in every if clip.scene.aspect > 1 and clip.events), count))


def write_video(folder, scenes, *, cuts=True, repeat=1):
    """The clips one after another. With `repeat`, at that many times the samples a second."""
    starts = np.cumsum([0, *(len(clip.scene) for clip in scenes)])
    fps = 10 * repeat
    header, time = (
        Header(folder.name, 1280, 720, starts[-1] / 10, fps),
        np.arange(starts[-1] * repeat) / fps,
    )

    def records(number, clip):
        scene, entities, count = clip.scene, clip.scene.entities, len(clip.scene)
        affine = np.concatenate([np.zeros((count, 2, 2)), scene.camera[..., None]], -1)
        kits = np.array([WHITE, NAVY])[entities.team]
        return {
            "frames": Frames(
                np.arange(count), np.arange(count) / 10, np.full(count, number * cuts)
            ),
            "detections": Detections(entities.boxes, entities.role, entities.score, kits),
            "camera": CameraMotion(scene.camera, affine),
            "entities": entities,
            "descriptors": Descriptors(scene.skeletons, scene.slot, entities.ball_seen),
        }

    parts = [records(number, clip) for number, clip in enumerate(scenes)]
    for name in parts[0]:
        with write_cache(folder / f"{name}.h5", header, time) as cache:
            for part in parts:
                cache.extend(part[name][np.arange(len(part[name])).repeat(repeat)])
    events = [
        replace(event, start=event.start + start, end=event.end + start)
        for clip, start in zip(scenes, starts / 10, strict=False)
        for event in clip.events
    ]
    return Annotation(tuple(events), header.duration)


def watch_hoop(folder, events, rim_score):
    """Add to such a video what the rim finder and the hoop judge would."""
    cache = Cache(folder / "entities.h5")
    entities, ones = cache.read(Entities), np.ones((len(cache.time), 1))
    rings = np.hstack([entities.rim, 0.03 * ones])[:, None]
    with write_cache(cache.path, cache.header, cache.time) as both:
        both.extend(entities)
        both.extend(Hoops(rings, rim_score * ones, 0 * ones))
    with write_cache(folder / "hoop.h5", cache.header, cache.time) as hoop:
        hoop.extend(events)
