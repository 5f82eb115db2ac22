"""Caches written straight from simulated games, with no pictures and no networks."""

import numpy as np
from scenes import NAVY, WHITE

from courtside.cache.records import CameraMotion, Descriptors, Detections, Frames
from courtside.cache.store import Header, write_cache
from courtside.corpus.annotations import Annotation
from courtside.corpus.events import Event
from courtside.simulation.game.clips import simulate_clips


def clips(count, seed=99):
    """Broadcast clips of games that no shipped weights have met."""
    found = (clip for game in range(count) for clip in simulate_clips([2**31, seed, game]))
    wanted = (clip for clip in found if clip.scene.aspect > 1 and clip.events)
    return [clip for clip, _ in zip(wanted, range(count), strict=False)]


def write_video(folder, shots, *, cuts=True, repeat=1):
    """The clips one after another. With `repeat`, at that many times the samples a second."""
    starts = np.cumsum([0, *(len(clip.scene) for clip in shots)])
    fps = 10 * repeat
    header, time = (
        Header(folder.name, 1280, 720, starts[-1] / 10, fps),
        np.arange(starts[-1] * repeat) / fps,
    )

    def records(number, clip):
        scene, found, count = clip.scene, clip.scene.entities, len(clip.scene)
        affine = np.concatenate([np.zeros((count, 2, 2)), scene.camera[..., None]], -1)
        kits = np.array([WHITE, NAVY])[found.team]
        return {
            "frames": Frames(
                np.arange(count), np.arange(count) / 10, np.full(count, number * cuts)
            ),
            "detections": Detections(found.boxes, found.role, found.score, kits),
            "flow": CameraMotion(scene.camera, affine),
            "entities": found,
            "descriptors": Descriptors(scene.skeletons, scene.slot, found.ball_seen),
        }

    parts = [records(number, clip) for number, clip in enumerate(shots)]
    for name in parts[0]:
        with write_cache(folder / f"{name}.h5", header, time) as cache:
            for part in parts:
                cache.extend(part[name][np.arange(len(part[name])).repeat(repeat)])
    events = [
        Event(event.start + start, event.end + start, event.sentence)
        for clip, start in zip(shots, starts / 10, strict=False)
        for event in clip.events
    ]
    return Annotation(tuple(events), header.duration)
