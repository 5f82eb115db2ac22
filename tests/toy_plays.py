"""Caches of made-up plays in which each action has a plain signature, for testing learning."""

import numpy as np

from courtside.basketball.events import Event
from courtside.cache.records import Clips, Descriptors, Regions
from courtside.cache.store import Header, write_cache
from courtside.corpus.annotations import Annotation
from courtside.settings.clips import ClipSettings
from courtside.settings.perception import RegionSettings
from courtside.stages.identity import derive

SENTENCES = [
    "He passes to a teammate.",
    "A man dribbles.",
    "He shoots and scores.",
    "The defender rebounds it.",
]
POSES = np.random.default_rng(0).normal(0, 0.05, (len(SENTENCES), 17, 2))


def write_play(folder, seed, events=3, *, ball=True):
    """Write one video's caches. No action follows itself."""
    rng = np.random.default_rng(seed)
    actions = np.cumsum(rng.integers(1, len(SENTENCES), events)) % len(SENTENCES)
    actions = (actions + rng.integers(len(SENTENCES))) % len(SENTENCES)
    lengths = 2 * rng.integers(4, 8, events)
    action, edges = np.repeat(actions, lengths), np.cumsum([0, *lengths]) / 10
    samples = len(action)

    skeletons = np.zeros((samples, 10, 17, 10))
    skeletons[:, 0] = 0.5, 0.5, 0.5, 0.5, 0, 0, 0.5, 0.4, 0.9, 1
    skeletons[:, 0, :, :2] += POSES[action] + rng.normal(0, 0.005, (samples, 17, 2))
    slot = np.tile([0] + [-1] * 9, (samples, 1))
    header, time = Header(f"toy-{seed}", 640, 360, edges[-1], 10), np.arange(samples) / 10
    with write_cache(folder / "descriptors.h5", header, time) as cache:
        cache.extend(Descriptors(skeletons, slot, np.full(samples, ball)))
    header = derive(header, "regions", settings=RegionSettings())
    with write_cache(folder / "regions.h5", header, time) as cache:
        cache.extend(Regions(rng.random((samples, 55, 4)), slot >= 0, slot))
    header = derive(header, "clips", settings=ClipSettings())
    with write_cache(folder / "clips.h5", header, time[::2] + 0.05) as cache:
        cache.extend(Clips(np.eye(len(SENTENCES))[action[::2]]))
    timed = zip(edges[:-1].tolist(), edges[1:].tolist(), actions, strict=True)
    return Annotation(tuple(Event(start, end, SENTENCES[a]) for start, end, a in timed), edges[-1])


def write_plays(features, seeds):
    return {f"toy{seed}": write_play(features / f"toy{seed}", seed) for seed in seeds}
