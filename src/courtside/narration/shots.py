"""Shots and their outcomes, from the narrator's reading and from what was seen at the hoop."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from courtside.basketball.actions import Action
from courtside.cache.labels import Kind
from courtside.cache.records import HoopEvents
from courtside.narration.calibration import Calibration, Fact, log_odds, probability_of
from courtside.narration.reading import SceneReading
from courtside.narration.settings import FPS
from courtside.narration.spotting import MIN_PEAK, Spot, spot_at
from courtside.narration.visits import MIN_ODDS, Visit, find_visits

EARLIEST_SECONDS, LATEST_SECONDS = -0.2, 1.8
"""When the ball arrives, after the middle of a shot."""
BEFORE_SECONDS, AFTER_SECONDS = 1.45, 0.4
"""How long a shot usually lasts before the ball arrives, and after it last does."""
SURE_SCORE = 0.5
"""From this on, the narrator knows better than the hoop when a shot began."""
MIN_WATCHED_SHARE = 0.7
"""Of the time in which the ball is due. Only then does it count that none came."""
SURE_ARRIVAL_ODDS = 3.0
MIN_MISS_ODDS = 0.0
"""A ball that may not have come to the hoop at all was not seen to miss."""
CLOSE_SECONDS, SPREAD_SECONDS = 1.25, 0.15
"""From its start, a layup or a dunk arrives sooner than this, and another shot later."""
SAME_SHOT_SECONDS, FALLING_SECONDS = 0.2, 1.0
"""From a shot's end until the next begins: after a fake, and after a basket."""
MIN_LINED_UP = 4


def settle_shots(
    spots: Sequence[Spot], scene: SceneReading, calibration: Calibration
) -> list[Spot]:
    """The same spots, with each shot weighed against the hoop, and the shots that only it shows."""
    shots = sorted((s for s in spots if s.family is Action.SHOT), key=lambda spot: -spot.score)
    free = find_visits(
        scene.hoop_events, [shot.middle for shot in shots if shot.score >= SURE_SCORE]
    )
    pairs: list[tuple[Spot, Visit | None]] = []
    for shot in shots:
        pairs.append((shot, visit := _visit_of(shot, free)))
        if visit:
            free.remove(visit)
    for visit in free:
        sample = max(round((visit.start + (AFTER_SECONDS - BEFORE_SECONDS) / 2) * FPS), 0)
        pairs.append((spot_at(scene.reading, sample, 0, FPS, Action.SHOT), visit))
    settled = [_weighed(_timed(shot, visit), visit, scene, calibration) for shot, visit in pairs]
    others = (spot for spot in spots if spot.family is not Action.SHOT)
    return sorted([*others, *settled], key=lambda spot: spot.middle)


def without_echoes(spots: Sequence[Spot]) -> list[Spot]:
    """A fake or a wind-up is not a shot of its own, and nor is a basket's bounce off the floor."""
    shots = [spot for spot in spots if spot.family is Action.SHOT]
    echoes = []
    for first, second in pairwise(shots):
        gap = second.start - first.end
        if gap < SAME_SHOT_SECONDS and second.arrives and not (first.arrives or _goes_in(first)):
            echoes.append(first)
        elif gap < FALLING_SECONDS and _goes_in(first) and _only_nears_the_hoop(second):
            echoes.append(second)
    return [spot for spot in spots if spot not in echoes]


def as_in_a_workout(spot: Spot, scene: SceneReading) -> Spot:
    """With nobody lined up, nothing tells a free throw from another shot at the line."""
    players = (scene.people.role[spot.samples(FPS)] == Kind.PLAYER).sum(1)
    if spot.action is not Action.FREE_THROW or (players >= MIN_LINED_UP).any():
        return spot
    return replace(spot, evidence={**spot.evidence, Fact.KIND: (0, 0)})


def _goes_in(shot: Spot) -> bool:
    return Fact.BASKET in shot.evidence and shot.evidence[Fact.BASKET][-1] > 0


def _only_nears_the_hoop(shot: Spot) -> bool:
    """The narrator saw nobody shoot, and the judge saw no basket."""
    is_unseen = Fact.SHOT in shot.evidence and shot.evidence[Fact.SHOT][0] < log_odds(MIN_PEAK)
    return is_unseen and not _goes_in(shot)


def at_the_hoop(spots: Sequence[Spot], scene: SceneReading) -> list[Spot]:
    """Plays that are known to have happened, each shot with the evidence for its outcome."""
    visits = find_visits(scene.hoop_events, [s.middle for s in spots if s.family is Action.SHOT])
    return [
        _with_basket(spot, _visit_of(spot, visits), scene) if spot.family is Action.SHOT else spot
        for spot in spots
    ]


def _visit_of(shot: Spot, visits: Sequence[Visit]) -> Visit | None:
    fitting = (v for v in visits if EARLIEST_SECONDS <= v.start - shot.middle <= LATEST_SECONDS)
    return max(fitting, key=lambda visit: visit.arrival, default=None)


def _timed(shot: Spot, visit: Visit | None) -> Spot:
    if not visit:
        return shot
    start, end = max(visit.start - BEFORE_SECONDS, 0), max(visit.start, visit.end) + AFTER_SECONDS
    if shot.score >= SURE_SCORE and shot.length:
        start, end = shot.start, end if end > shot.end + AFTER_SECONDS else shot.end
    return replace(shot, middle=(start + end) / 2, length=end - start)


def _weighed(
    shot: Spot, visit: Visit | None, scene: SceneReading, calibration: Calibration
) -> Spot:
    if visit or _is_watched(shot, scene.hoop_events):
        arrival, basket = (visit.arrival, max(visit.basket, 0)) if visit else (MIN_ODDS, 0)
        evidence = {**shot.evidence, Fact.SHOT: (log_odds(shot.score), arrival, basket)}
        score = probability_of(Fact.SHOT, evidence, calibration)
        if visit:
            late = np.clip((visit.start - shot.start - CLOSE_SECONDS) / SPREAD_SECONDS, -3, 3)
            is_close = shot.action in (Action.LAYUP, Action.DUNK)
            evidence[Fact.KIND] = evidence[Fact.KIND][0], -late if is_close else late
        shot = replace(shot, score=score, evidence=evidence, arrives=arrival > SURE_ARRIVAL_ODDS)
    return _with_basket(shot, visit, scene)


def _due(shot: Spot) -> slice:
    first, last = (round((shot.middle + s) * FPS) for s in (EARLIEST_SECONDS, LATEST_SECONDS))
    return slice(max(first, 0), max(last, 1))


def _is_watched(shot: Spot, hoop: HoopEvents) -> bool:
    due = _due(shot)
    return bool(hoop.watched[due].sum() >= MIN_WATCHED_SHARE * (due.stop - due.start))


def _with_basket(shot: Spot, visit: Visit | None, scene: SceneReading) -> Spot:
    """The ball's path counts alone only at a rim that was seen but could not be watched."""
    evidence = dict(shot.evidence)
    from_the_path = evidence.pop(Fact.PATH_BASKET)
    if visit and (visit.basket > 0 or (visit.is_whole and visit.arrival > MIN_MISS_ODDS)):
        evidence[Fact.BASKET] = *from_the_path, visit.basket
    elif scene.rim_seen[_due(shot)].any() and not scene.hoop_events.watched[_due(shot)].any():
        evidence[Fact.PATH_BASKET] = from_the_path
    return replace(shot, evidence=evidence)
