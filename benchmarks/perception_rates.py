"""How often perception loses things in real caches, beside the same rates in simulated clips.

python benchmarks/perception_rates.py FEATURES_FOLDER...
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.narration.cues import WRISTS
from courtside.narration.scenes import FPS, VideoScenes
from courtside.perception.geometry import distance, sizes
from courtside.perception.scene import Scene
from courtside.simulation.game.clips import simulate_clips


def rates(scene: Scene) -> dict[str, float]:
    entities = scene.entities
    playing, known = entities.role == Kind.PLAYER, entities.ball_seen | entities.ball_filled
    body = np.median(sizes(entities.boxes)[playing][:, 1])
    steps = (
        distance(entities.ball[1:], entities.ball[:-1], scene.aspect)[known[1:] & known[:-1]] / body
    )
    teams = [(entities.team == team).sum(1) for team in (0, 1)]
    return {
        "Ball seen": entities.ball_seen.mean(),
        "Ball filled in": entities.ball_filled.mean(),
        "Jumps of the ball by a body height, a minute": 60
        * FPS
        * (steps > 1).sum()
        / len(entities),
        "Someone holds it": (entities.holder != NONE).mean(),
        "Rim seen": entities.rim_seen.mean(),
        "Players found": playing.sum(1).mean(),
        "A team has six or more": (np.maximum(*teams) > 5).mean(),
        "Seconds that a track lasts": playing.sum() / len(np.unique(entities.track[playing])) / FPS,
        "Wrists found": (scene.skeletons[:, :, WRISTS, 8] > 0)[scene.slot != NONE].mean(),
        "A player's height, in pictures": body,
    }


def spread(scenes: Iterable[Scene]) -> dict[str, str]:
    rows = [rates(scene) for scene in scenes if (scene.entities.role == Kind.PLAYER).sum() > 50]
    quantiles = {name: np.percentile([row[name] for row in rows], [50, 10, 90]) for name in rows[0]}
    return {name: "{:.2f} ({:.2f} to {:.2f})".format(*values) for name, values in quantiles.items()}


if __name__ == "__main__":
    videos = map(VideoScenes, map(Path, sys.argv[1:]))
    real = spread(video.read(shot) for video in videos for shot in video.camera_shots)
    simulated = spread(clip.scene for game in range(60) for clip in simulate_clips([0, game]))
    for name in real:
        print(f"| {name} | {real[name]} | {simulated[name]} |")
