"""The baseline: a narrator of fixed rules on the ball's path and its holder."""

from itertools import pairwise
from operator import itemgetter

import numpy as np

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.commentary import comment
from courtside.basketball.events import Play
from courtside.cache.labels import NONE, Kind
from courtside.cache.timeline import runs
from courtside.narration.scenes import FPS, VideoScenes
from courtside.narration.settings import GeometrySettings
from courtside.perception.geometry import sizes
from courtside.perception.scene import Scene

Spotted = tuple[float, float, Action, Outcome | None]


def narrate_by_rules(video: VideoScenes) -> list[Play]:
    rng = np.random.default_rng(0)
    plays = []
    for samples in video.camera_shots:
        for start, end, action, outcome in sorted(
            _spot(video.read(samples, GeometrySettings())), key=itemgetter(0)
        ):
            times = (samples.start + max(start, 0)) / FPS, (samples.start + end) / FPS
            sentence = comment(action, outcome, rng)
            plays.append(Play(*times, sentence, action=action, outcome=outcome))
    return plays


def _spot(scene: Scene) -> list[Spotted]:
    """Times are in samples, and lengths in body heights."""
    entities, xy = scene.entities, np.array([scene.aspect, 1j])
    if not (playing := entities.role == Kind.PLAYER).any():
        return []
    body = np.median(sizes(entities.boxes)[playing][:, 1])
    known = entities.ball_seen | entities.ball_filled
    from_rim = np.where(
        known & entities.rim.any(1), (entities.ball - entities.rim) @ xy / body, np.nan
    )
    track = np.where(
        entities.holder == NONE, NONE, entities.track[np.arange(len(entities)), entities.holder]
    )
    holds = [run for run in runs(track) if track[run.start] != NONE]

    spotted: list[Spotted] = []
    flying = np.zeros(len(entities), bool)
    for above in runs(from_rim.imag < 0):
        arrival = above.stop - 1
        # A shot is a ball above the rim's height that comes down at the rim.
        if from_rim[arrival].imag < 0 and abs(from_rim[arrival]) < 0.7 and not flying[above.start]:
            after = from_rim[above.stop + 1 : above.stop + 5]
            drops = np.isfinite(after).any() and np.nanmax(np.abs(after.real)) < 0.3
            outcome = Outcome.MADE if drops else Outcome.MISSED
            spotted.append((above.start - 7, arrival + 4, Action.SHOT, outcome))
            flying[max(above.start - 4, 0) : arrival + 15] = True
            caught = next((run.start for run in holds if run.start > arrival), len(entities))
            if not drops and caught < min(arrival + 20, len(entities)):
                spotted.append((caught - 5, caught + 5, Action.REBOUND, None))
    for before, after in pairwise(holds):
        way = abs((entities.ball[after.start] - entities.ball[before.stop - 1]) @ xy) / body
        other = track[before.start] != track[after.start]
        if other and way > 0.8 and after.start - before.stop < 15 and not flying[before.stop]:
            spotted.append((before.stop - 4, after.start + 2, Action.PASS, None))

    free = known & ~flying
    for start, end, *_ in spotted:
        free[max(int(start), 0) : int(end)] = False
    for run in runs(free):
        bounces = np.ptp(entities.ball[run, 1]) > 0.25 * body
        if (
            free[run.start]
            and run.stop - run.start >= 12
            and bounces
            and (track[run] != NONE).mean() > 0.5
        ):
            edges = np.linspace(run.start, run.stop, (run.stop - run.start) // 34 + 2)
            spotted += [(start, end, Action.DRIBBLE, None) for start, end in pairwise(edges)]
    return spotted
