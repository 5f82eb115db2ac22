"""What arms and knees do about the ball: reaching, dribbling, guarding and crouching."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from courtside.basketball.actions import SHOTS, Action
from courtside.simulation.movement import LEFT, PEOPLE, TEAM, Movement, opponent


class Gestures(NamedTuple):
    """Weights from 0 to 1, each (times, people)."""

    reach: np.ndarray
    """With a last axis for the left and right hand: how far it goes for the ball."""
    dribble: np.ndarray
    """Also for each hand: it is on top of the ball instead of beside it."""
    guard: np.ndarray
    crouch: np.ndarray


def gesture(
    movement: Movement,
    grips: Sequence[tuple[float, float, int]],
    time: np.ndarray,
    guard: np.ndarray | None = None,
) -> Gestures:
    """Unless `guard` says who defends when, it is the team that began without the ball."""

    def during(start: float, end: float, ease: float = 0.25) -> np.ndarray:
        """1 from start to end, easing in before and out after."""
        ramp = np.clip(1 + np.minimum(time - start, end - time) / ease, 0, 1)
        return ramp * ramp * (3 - 2 * ramp)

    def blend_in(weights: np.ndarray, more: np.ndarray) -> None:
        np.maximum(weights.T, more, out=weights.T)

    reach, dribble = np.zeros((2, len(time), PEOPLE, 2))
    crouch = np.zeros((len(time), PEOPLE))
    for start, end, holder in grips:
        blend_in(reach[:, holder], during(start, end, ease=0.35))

    if guard is None:
        guard = np.tile(1.0 * (1 - TEAM[movement.parts[0].actor] == TEAM), (len(time), 1))
    for part in movement.parts:
        beat, actor, _ = part
        if beat.action is Action.DRIBBLE:
            hand = movement.dribbling_hand(part)
            dribble[:, actor, hand] += during(beat.start + 0.15, beat.end - 0.15, ease=0.15)
        elif beat.action in SHOTS:
            blend_in(reach[:, actor], during(beat.contact, beat.contact + 0.35, ease=0.35))
            contest = during(beat.contact - 0.05, beat.contact + 0.15, ease=0.3)
            blend_in(reach[:, opponent(actor), LEFT], contest)
        elif beat.action is Action.REBOUND:
            blend_in(reach[:, actor], during(beat.contact - 0.2, beat.contact, ease=0.3))
            if beat.by_defence:
                guard *= 1 - during(beat.start, np.inf)[:, None]
        if beat.action in (*SHOTS, Action.REBOUND):
            for moment in (beat.contact - 0.45, beat.contact + 0.45):
                blend_in(crouch[:, actor], during(moment, moment, ease=0.22))
    reach *= 1 - dribble[..., ::-1]
    bent = 0.7 * np.maximum(guard, dribble.sum(-1))
    return Gestures(reach, dribble, guard, np.maximum(crouch, bent))
