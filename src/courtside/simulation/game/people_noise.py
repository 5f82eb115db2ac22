"""People as perception reports them: missed, jittery, in the wrong team, with doubtful joints."""

from typing import NamedTuple

import numpy as np

from courtside.cache.labels import JOINTS, NONE, OTHER_SIDE, PLAYERS, Kind
from courtside.cache.timeline import hold
from courtside.perception.geometry import box_iou, centres, sizes
from courtside.simulation.game.noise import bursts, jitter, step_noise
from courtside.simulation.movement import PEOPLE, ROLE, TEAM

_ARMS = slice(JOINTS.index("left_elbow"), JOINTS.index("right_wrist") + 1)
_SHOULDERS = [JOINTS.index(f"{side}_shoulder") for side in ("left", "right") * 2]
_JOINT_NOISE = np.array([1.0] * 7 + [1.5] * 2 + [2.2] * 2 + [1.0] * 2 + [1.4] * 4)[:, None]
_KEY_STEPS = {3: 0.8, 1: 0.2}
"""From one sample in which people are sought to the next, and how often each is simulated."""


class People(NamedTuple):
    """Each is (T, 12, ...), and empty where a person is missed."""

    boxes: np.ndarray
    role: np.ndarray
    track: np.ndarray
    team: np.ndarray
    joints: np.ndarray
    """x, y and confidence."""


def noisy_people(
    boxes: np.ndarray,
    joints: np.ndarray,
    depth: np.ndarray,
    aspect: float,
    rng: np.random.Generator,
) -> People:
    """`boxes` are empty for whoever is out of view. Each call draws its own rates."""
    shape = boxes.shape[:2]
    time, step = np.arange(shape[0]), rng.choice(list(_KEY_STEPS), p=list(_KEY_STEPS.values()))
    before = time - time % step
    after = np.minimum(before + step, time[-1])
    nearest = np.where(time - before <= after - time, before, after)
    hidden = _overlap(boxes, depth) > rng.uniform(0.15, 0.35) + 0.35 * step_noise(shape, 5, rng)
    detected = (boxes.any(-1) & ~hidden & ~bursts(shape, rng.beta(1, 16), 6, rng))[nearest]
    role = np.where(rng.random(PEOPLE) < np.where(ROLE == Kind.PLAYER, 0.01, 0.15), 3 - ROLE, ROLE)

    gone = np.arange(shape[0])[:, None] - np.column_stack([hold(person) for person in detected.T])
    breaks = (gone == 6) | (rng.random(shape) < rng.uniform(0, 0.007))
    pieces = breaks.cumsum(0)
    track = np.arange(PEOPLE) + PEOPLE * pieces
    wrong = rng.random(track.max() + 1) < rng.beta(1, 12)
    team = np.where(TEAM == NONE, rng.integers(2, size=PEOPLE), TEAM)
    team = (team + wrong[track] + rng.integers(2)) % 2
    if rng.random() < 0.4:
        # Two who cross take each other's tracks.
        sample, one = rng.integers(shape[0]), rng.integers(PLAYERS)
        other = np.argsort(np.abs(centres(boxes[sample]) - centres(boxes[sample, one])).sum(1))[1]
        for values in (track, team):
            values[sample:, [one, other]] = values[sample:, [other, one]]

    body = sizes(boxes)[..., 1:] * [1 / aspect, 1]
    # Detectors box a person loosely, and seldom to the tips of the arms.
    loose = np.tile(body, 2) * rng.uniform(0, 0.07) * [-1, -0.3, 1, 0.3]
    trunk = np.delete(joints, _ARMS, 2)[..., 0]
    without_arms = np.stack([trunk.min(-1), trunk.max(-1)], -1) + 0.07 * body[..., :1] * [-1, 1]
    loose[..., ::2] += (without_arms - boxes[..., ::2]) * rng.random((PEOPLE, 1))
    head = joints[:, :, 0, 1] - 0.1 * body[..., 1]
    loose[..., 1] += (head - boxes[..., 1]).clip(0) * rng.uniform(0, 0.7, PEOPLE)
    noisy = boxes + loose + np.tile(body, 2) * rng.uniform(0.012, 0.05) * jitter(boxes.shape, rng)
    share = ((time - before) / (after - before).clip(1))[:, None, None]
    between = noisy[before] + share * (noisy[after] - noisy[before])
    noisy = np.where((detected[before] & detected[after])[..., None], between, noisy[nearest])
    playing = detected & (role == Kind.PLAYER)
    return People(
        noisy.clip(0, 1) * detected[..., None],
        role * detected,
        np.where(detected, track, NONE),
        np.where(playing, team, NONE),
        _noisy_joints(joints, body, rng) * playing[..., None, None],
    )


def _overlap(boxes: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """(T, N): each one's greatest IoU with somebody nearer."""
    iou = np.array([box_iou(sample, sample) for sample in boxes])
    return (iou * (depth[:, None] < depth[..., None])).max(-1)


def _noisy_joints(joints: np.ndarray, body: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    shape, body = joints.shape[:2], body[:, :, None]
    mirrored = bursts(shape, 0.25, 4, rng)[..., None, None]
    joints = np.where(mirrored, joints[:, :, OTHER_SIDE], joints)
    # On a small figure, a pose network falls back on hanging arms.
    hanging = joints[:, :, _SHOULDERS] + body * [[0, 0.15], [0, 0.15], [0, 0.26], [0, 0.26]]
    lost = bursts(shape, rng.uniform(0.1, 0.7), 3, rng)[..., None, None]
    joints[:, :, _ARMS] = np.where(lost, hanging, joints[:, :, _ARMS])
    # People wave, point and hold each other off, whatever the ball does.
    waving = bursts((*shape, 2), rng.uniform(0.1, 0.45), 5, rng)
    waving = waving * step_noise((*shape, 2), 5, rng) ** 2
    raised = np.tile(0.6 * waving + rng.uniform(0, 0.08, (PEOPLE, 2)), 2) * [0.5, 0.5, 1, 1]
    joints[:, :, _ARMS, 1] -= raised * body[..., 1]
    habit = rng.normal(0, 0.7, (PEOPLE, len(JOINTS), 2))
    noise = (jitter(joints.shape, rng) + habit) * _JOINT_NOISE * rng.uniform(0.015, 0.06)
    confidence = 1 - rng.random(joints.shape[:3]) ** 5 * 0.25 * _JOINT_NOISE[:, 0] ** 2.7
    confidence *= (confidence > 0.2) & ~bursts(shape, 0.02, 2, rng)[..., None]
    return np.concatenate([joints + body * noise, confidence[..., None]], -1)
