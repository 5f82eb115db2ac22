"""How often perception loses things in real caches, beside the same rates in simulated clips.

python benchmarks/perception_rates.py FEATURES_FOLDER...
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.captioning.geometry.cues import WRISTS
from courtside.captioning.geometry.scene import Scene
from courtside.perception.geometry import distance, sizes
from courtside.simulation.game.clips import simulate_clips
from courtside.training.geometry.scenes import FPS, VideoScenes


def rates(scene: Scene) -> dict[str, float]:
    found = scene.entities
    playing, known = found.role == Kind.PLAYER, found.ball_seen | found.ball_filled
    body = np.median(sizes(found.boxes)[playing][:, 1])
    steps = distance(found.ball[1:], found.ball[:-1], scene.aspect)[known[1:] & known[:-1]] / body
    teams = [(found.team == team).sum(1) for team in (0, 1)]
    return {
        "Ball seen": found.ball_seen.mean(),
        "Ball filled in": found.ball_filled.mean(),
        "Jumps of the ball by a body height, a minute": 60 * FPS * (steps > 1).sum() / len(found),
        "Someone holds it": (found.holder != NONE).mean(),
        "Rim seen": found.rim_seen.mean(),
        "Players found": playing.sum(1).mean(),
        "A team has six or more": (np.maximum(*teams) > 5).mean(),
        "Seconds that a track lasts": playing.sum() / len(np.unique(found.track[playing])) / FPS,
        "Wrists found": (scene.skeletons[:, :, WRISTS, 8] > 0)[scene.slot != NONE].mean(),
        "A player's height, in pictures": body,
    }


def spread(scenes: Iterable[Scene]) -> dict[str, str]:
    rows = [rates(scene) for scene in scenes if (scene.entities.role == Kind.PLAYER).sum() > 50]
    quantiles = {name: np.percentile([row[name] for row in rows], [50, 10, 90]) for name in rows[0]}
    return {name: "{:.2f} ({:.2f} to {:.2f})".format(*own) for name, own in quantiles.items()}


if __name__ == "__main__":
    videos = map(VideoScenes, map(Path, sys.argv[1:]))
    real = spread(video.read(shot) for video in videos for shot in video.shots)
    simulated = spread(clip.scene for game in range(60) for clip in simulate_clips([0, game]))
    for name in real:
        print(f"| {name} | {real[name]} | {simulated[name]} |")
