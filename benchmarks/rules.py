"""The baseline: a narrator of hand-written rules on the ball's path and its holder."""

from itertools import pairwise

import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.cache.timeline import runs
from courtside.captioning.geometry.scene import Scene
from courtside.corpus.actions import Action, Outcome
from courtside.corpus.events import Event
from courtside.perception.geometry import sizes
from courtside.simulation.game.commentary import comment
from courtside.training.geometry.scenes import FPS, VideoScenes

Told = tuple[float, float, Action, Outcome | None]


def narrate_by_rules(video: VideoScenes) -> list[Event]:
    rng = np.random.default_rng(0)
    return [
        Event(
            max(start + shot.start, shot.start) / FPS,
            (end + shot.start) / FPS,
            comment(*facts, rng),
        )
        for shot in video.shots
        for start, end, *facts in sorted(_tell(video.read(shot)), key=lambda told: told[0])
    ]


def _tell(scene: Scene) -> list[Told]:
    """Times are in samples, and lengths in body heights."""
    found, xy = scene.entities, np.array([scene.aspect, 1j])
    if not (playing := found.role == Kind.PLAYER).any():
        return []
    body = np.median(sizes(found.boxes)[playing][:, 1])
    known = found.ball_seen | found.ball_filled
    from_rim = np.where(known & found.rim.any(1), (found.ball - found.rim) @ xy / body, np.nan)
    track = np.where(found.holder == NONE, NONE, found.track[np.arange(len(found)), found.holder])
    holds = [run for run in runs(track) if track[run.start] != NONE]

    told: list[Told] = []
    flying = np.zeros(len(found), bool)
    for above in runs(from_rim.imag < 0):
        arrival = above.stop - 1
        # A shot is a ball above the rim's height that comes down at the rim.
        if from_rim[arrival].imag < 0 and abs(from_rim[arrival]) < 0.7 and not flying[above.start]:
            after = from_rim[above.stop + 1 : above.stop + 5]
            drops = np.isfinite(after).any() and np.nanmax(np.abs(after.real)) < 0.3
            told.append(
                (
                    above.start - 7,
                    arrival + 4,
                    Action.SHOT,
                    Outcome.MADE if drops else Outcome.MISSED,
                )
            )
            flying[max(above.start - 4, 0) : arrival + 15] = True
            caught = next((run.start for run in holds if run.start > arrival), len(found))
            if not drops and caught < min(arrival + 20, len(found)):
                told.append((caught - 5, caught + 5, Action.REBOUND, None))
    for before, after in pairwise(holds):
        way = abs((found.ball[after.start] - found.ball[before.stop - 1]) @ xy) / body
        other = track[before.start] != track[after.start]
        if other and way > 0.8 and after.start - before.stop < 15 and not flying[before.stop]:
            told.append((before.stop - 4, after.start + 2, Action.PASS, None))

    free = known & ~flying
    for start, end, *_ in told:
        free[max(int(start), 0) : int(end)] = False
    for run in runs(free):
        bounces = np.ptp(found.ball[run, 1]) > 0.25 * body
        if (
            free[run.start]
            and run.stop - run.start >= 12
            and bounces
            and (track[run] != NONE).mean() > 0.5
        ):
            edges = np.linspace(run.start, run.stop, (run.stop - run.start) // 34 + 2)
            told += [(start, end, Action.DRIBBLE, None) for start, end in pairwise(edges)]
    return told
