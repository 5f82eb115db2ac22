"""Skeletons in 3-D. Lengths are in body heights, and limbs keep theirs by inverse kinematics."""

import numpy as np

from courtside.cache.labels import JOINTS
from courtside.simulation.court import BALL_RADIUS, lift
from courtside.simulation.gestures import Gestures
from courtside.simulation.movement import Movement

POINTS = (*JOINTS, "head", "neck", "left_hand", "right_hand", "left_toe", "right_toe")
"""COCO's joints, then the points that only boxes and drawing need."""

_THICKNESS = {
    "head": 0.066, "neck": 0.03, "shoulder": 0.039, "elbow": 0.027, "wrist": 0.018, "hand": 0.02,
    "hip": 0.06, "knee": 0.034, "ankle": 0.026, "toe": 0.019,
}  # fmt: skip
RADII = np.array([_THICKNESS.get(name.split("_")[-1], 0.0) for name in POINTS])
"""The flesh around each point."""

_THIGH, _SHIN, _UPPER_ARM, _FOREARM, _SPINE = 0.245, 0.24, 0.175, 0.155, 0.29
_ANKLE_HEIGHT = 0.045
_RUNNING_SPEED = 4.0
_SIDES = np.array([1.0, -1.0])[:, None, None]
"""Left, then right: the first axis of everything that comes in pairs."""


def pose(movement: Movement, gestures: Gestures, ball: np.ndarray, time: np.ndarray) -> np.ndarray:
    """(times, people, points, 3) in court metres, in the order of `POINTS`.

    Bodies are built in their local frame: x ahead, y to the left, z up from the soles.
    """
    stance, jump, height = movement.at(time), movement.jumps(time), movement.heights
    velocity = stance.velocity / stance.facing
    speed = np.abs(velocity)
    effort = np.tanh(speed / _RUNNING_SPEED * 1.5) * np.exp(-8 * jump)
    crouch = gestures.crouch * np.exp(-8 * jump)
    swing = _SIDES * np.cos(stance.stride)

    sink = 0.008 + 0.075 * crouch + effort * (0.028 + 0.01 * np.cos(2 * stance.stride))
    pelvis = lift(-0.04 * crouch, _ANKLE_HEIGHT + _THIGH + _SHIN - sink)
    hips = pelvis + lift(0.052j * _SIDES, 0)
    # A sidestep is shorter than a stride, or the legs would cross.
    step = (0.21 * velocity.real + 0.09j * velocity.imag) / (speed + 1e-6) * effort * swing
    raised = 0.15 * effort**2 * np.maximum(-_SIDES * np.sin(stance.stride - 0.6), 0)
    width = 0.075 + 0.09 * crouch * (1 - effort) - 0.025 * effort
    feet = lift(step + _SIDES * (0.035 * (1 - effort) + 1j * width), _ANKLE_HEIGHT + raised)
    knees, ankles = _bend(hips, feet, lift(1 + 0.3j * _SIDES, 0), _THIGH, _SHIN)
    toes = ankles + lift(0.085 + 0.025j * _SIDES, -0.026 - 0.3 * raised - 0.06 * jump)

    lean = 0.04 + 0.4 * crouch + 0.05 * np.clip(velocity.real, 0, 5) * np.exp(-8 * jump)
    neck = pelvis + _SPINE * lift(np.sin(lean), np.cos(lean))
    shoulders = neck + lift(0.1j * _SIDES - 0.015 * effort * swing, 0)
    head = neck + lift(0.012 + 0.06 * np.sin(lean), 0.118)

    loose = lift(
        0.05 + effort * (0.05 - 0.15 * swing) + 0.045j * _SIDES,
        -0.31 + effort * (0.11 - 0.05 * swing),
    )
    spread = lift(0.11 + 0.2j * _SIDES, -0.17 + 0.05 * np.sin(stance.stride / 3 + _SIDES))
    goal = shoulders + _mix(loose, spread, gestures.guard * (1 - 0.6 * effort))
    across = (ball[:, None, 0] + 1j * ball[:, None, 1] - stance.place) / stance.facing
    centre = lift(across, ball[:, None, 2] - jump) / height[:, None]
    grip = centre + lift(-0.085 + 1j * _SIDES * BALL_RADIUS / height, -0.05)
    on_top = centre + np.array([-0.045, 0, 0.075])
    on_top[..., 2] = np.maximum(on_top[..., 2], 0.44)
    grip = _mix(grip, on_top, np.moveaxis(gestures.dribble, -1, 0))
    grip = shoulders + _shorten(grip - shoulders, _UPPER_ARM + _FOREARM)
    goal = _mix(goal, grip, np.moveaxis(gestures.reach, -1, 0))
    elbows, wrists = _bend(shoulders, goal, lift(-0.5 + 0.6j * _SIDES, -0.6), _UPPER_ARM, _FOREARM)

    single = {"nose": head + np.array([0.058, 0, -0.014]), "head": head, "neck": neck}
    paired = {
        "eye": head + lift(0.045 + 0.018j * _SIDES, 0.004),
        "ear": head + lift(0.043j * _SIDES, -0.004),
        "shoulder": shoulders,
        "elbow": elbows,
        "wrist": wrists,
        "hand": wrists + 0.35 * (wrists - elbows),
        "hip": hips,
        "knee": knees,
        "ankle": ankles,
        "toe": toes,
    }
    for name, pair in paired.items():
        single[f"left_{name}"], single[f"right_{name}"] = pair
    local = np.stack([single[name] for name in POINTS], 2) * height[:, None, None]
    ahead, left, up = np.moveaxis(local, -1, 0)
    place = stance.place[..., None] + stance.facing[..., None] * (ahead + 1j * left)
    return lift(place, up + jump[..., None])


def body_boxes(
    points: np.ndarray, scale: np.ndarray, heights: np.ndarray, aspect: float
) -> np.ndarray:
    """Bodies as a camera projects them -> (times, people, 4) xyxy."""
    flesh = (scale * RADII * heights[:, None])[..., None] * [1, aspect]
    return np.concatenate([(points - flesh).min(2), (points + flesh).max(2)], -1)


def _mix(a: np.ndarray, b: np.ndarray, share_of_b: np.ndarray) -> np.ndarray:
    return a + (b - a) * share_of_b[..., None]


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", a, b)[..., None]


def _shorten(vectors: np.ndarray, longest: float) -> np.ndarray:
    return vectors * (longest / np.maximum(np.sqrt(_dot(vectors, vectors)), longest))


def _bend(
    root: np.ndarray, goal: np.ndarray, toward: np.ndarray, upper: float, lower: float
) -> tuple[np.ndarray, np.ndarray]:
    """The middle and end of a two-bone limb that reaches for `goal`, bent `toward` one side."""
    way = goal - root
    distance = np.sqrt(_dot(way, way)) + 1e-9
    axis = way / distance
    span = np.clip(distance, 1.5 * abs(upper - lower), 0.995 * (upper + lower))
    along = (upper**2 - lower**2 + span**2) / (2 * span)
    out = toward - axis * _dot(toward, axis)
    out *= np.sqrt((upper**2 - along**2) / (_dot(out, out) + 1e-12))
    return root + axis * along + out, root + axis * span
