"""Which court it is, and what a shot from a place is worth and called."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from courtside.basketball.actions import FIXED_POINTS, Action
from courtside.basketball.court import COURTS, Court, CourtName, Position
from courtside.basketball.game import GamePlay
from courtside.game.ranges import points_probabilities
from courtside.game.sightings import Place, Range, Sighting

MIN_POINTS_PROBABILITY = 0.75
UNSURE_RANGE_WEIGHT = 0.85
"""Where no one track has most of the belief, the range may be another player's."""
MAX_RANGE_LOG_ODDS = 0.7
"""Beside the lines, it may tip a close call, but can never reverse a clear one."""
MIN_AT_LINE = 0.35
"""A free throw that only the players' motion shows needs a range that makes it so likely."""
FREE_THROW_METRES = 0.9
"""How far from the middle of the line a free throw may seem to be taken."""
CLOSE_METRES = 4.5
"""No layup or dunk begins further out."""
CORNER_METRES, TOP_DEGREES, UNSURE_DEGREES, FAR_METRES = 2.6, 22, 5, 4.0


def choose_courts(
    misfits: Iterable[Mapping[CourtName, float]], stated: CourtName | None
) -> list[CourtName]:
    """The stated one, or those that fit best: one by its lines, or all where nothing tells."""
    total = Counter[CourtName]()
    for misfit in misfits:
        total.update(misfit)
    if stated:
        return [stated]
    return [name for name in COURTS if total[name] == min(total[other] for other in COURTS)]


def placed(
    play: GamePlay, sighting: Sighting, courts: Sequence[CourtName], *, is_stopped: bool
) -> GamePlay:
    """`courts` are those that it may be. `is_stopped`: the game clock stands."""
    places = [sighting.places.get(name, Place()) for name in courts]
    position, action, court = places[0].position, play.action, COURTS[courts[0]]
    if not play.is_shot:
        return replace(play, position=position)
    span = sighting.range
    may_be_at_line = (
        not span or points_probabilities(span, courts, may_be_free_throw=True)[1] >= MIN_AT_LINE
    )
    is_at_line = None if is_stopped or may_be_at_line else False
    least_metres = span.near if span else 0
    if position and len(courts) == 1:
        out, across = court.from_basket(position, nearer_end(position, court))
        is_at_line = bool(np.hypot(out - court.free_throw_distance, across) <= FREE_THROW_METRES)
        least_metres = float(np.hypot(out, across))
    if action in (Action.LAYUP, Action.DUNK) and least_metres > CLOSE_METRES:
        action = Action.SHOT
    if is_stopped and is_at_line is not False and action not in (Action.LAYUP, Action.DUNK):
        action = Action.FREE_THROW
    elif action is Action.FREE_THROW and is_at_line is False:
        action = Action.SHOT
    play_there = replace(play, action=action, position=position)
    # At the line, only a clock tells a field goal from a free throw.
    is_open = (is_at_line and play.clock is None) or (play.is_free_throw and not position)
    points = FIXED_POINTS.get(action or Action.SHOT)
    if not points and not is_open:
        points = _two_or_three(play_there, places, span, courts)
    return replace(play_there, points=points)


def _two_or_three(
    shot: GamePlay, places: Sequence[Place], span: Range | None, courts: Sequence[CourtName]
) -> int | None:
    """By the lines and the range. At free-throw distance, a jump must be seen."""
    is_vague = shot.action is Action.SHOT and shot.clock is None
    by_range = points_probabilities(span, courts, may_be_free_throw=is_vague) if span else {}
    if by_range.get(1, 0) >= 1 - MIN_POINTS_PROBABILITY:
        return None
    if threes := [p.three_probability for p in places if p.three_probability is not None]:
        # Of an unsure shooter, both would be wrong together.
        limit = 0 if shot.track is None else MAX_RANGE_LOG_ODDS
        hint = np.clip(logit(by_range.get(3, 0.5)), -limit, limit)
        least, most = expit(logit([min(threes), max(threes)]) + hint)
        probabilities = {2: 1 - most, 3: least}
    else:
        trust = UNSURE_RANGE_WEIGHT if shot.track is None else 1
        probabilities = {points: trust * p for points, p in by_range.items()}
    return next((n for n, p in probabilities.items() if p >= MIN_POINTS_PROBABILITY), None)


def on_its_side_of_the_arc(play: GamePlay, court: Court) -> GamePlay:
    """A place that the shot's points deny is wrong, and is left out."""
    if play.position and play.points in (2, 3):
        beyond = court.beyond_arc(
            *court.from_basket(play.position, nearer_end(play.position, court))
        )
        if (beyond > 0) != (play.points == 3):
            return replace(play, position=None)
    return play


def nearer_end(position: Position, court: Court) -> int:
    return int(position[0] > court.length / 2)


def zone(position: Position, points: int | None, court: Court) -> str | None:
    """The usual name of the place, with left and right as the shooter faces the basket."""
    out, across = court.from_basket(position, nearer_end(position, court))
    side, degrees = "left" if across > 0 else "right", abs(np.degrees(np.arctan2(across, out)))
    beyond = court.beyond_arc(out, across)
    if points != (3 if beyond > 0 else 2) and abs(beyond) > 0.6:
        return None
    if beyond > FAR_METRES:
        return "far out"
    if (
        points == 2
        and abs(across) < court.lane_width / 2
        and out < court.free_throw_x - court.basket_x
    ):
        return "the paint"
    if out < CORNER_METRES:
        return f"the {side} {'corner' if points == 3 else 'baseline'}"
    if abs(degrees - TOP_DEGREES) < UNSURE_DEGREES:
        return None
    if degrees < TOP_DEGREES:
        return "the top of the arc" if points == 3 else "the top of the key"
    return f"the {side} wing"
