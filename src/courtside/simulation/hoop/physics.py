"""A ball against the ring, the board and the net.

Metres from the ring's centre. The level place is x + iy, with the board at y > 0, and z is up.
"""

import cmath
import math
from dataclasses import dataclass

import numpy as np

RING_RADIUS, BALL_RADIUS, GRAVITY = 0.229, 0.12, 9.81
BOARD_Y, BOARD_HALF_WIDTH, BOARD_Z = 0.38, 0.9, (-0.15, 0.9)
RATE = 240
NEAR = 0.55
"""A ball that comes this near the ring's centre has arrived."""


@dataclass(frozen=True)
class Net:
    length: float
    """Zero if the ring is bare."""
    mouth: float
    """The radius of its lower end."""
    drag: float
    """How much of the ball's speed it takes, a second."""

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Net":
        length = rng.uniform(0.28, 0.52) * (rng.random() > 0.05)
        return cls(length, rng.uniform(0.07, 0.15), math.exp(rng.uniform(1.1, 3.1)))


@dataclass(frozen=True)
class Attempt:
    """At RATE. Times are in seconds, and None if it does not happen."""

    ball: np.ndarray
    """(steps, 3)"""
    sway: np.ndarray
    """(steps, 3): how far the net's lower end is from its rest."""
    arrives: float | None
    scores: float | None


def aim(rng: np.random.Generator, lead: float) -> tuple[complex, float, complex, float]:
    """The place and the velocity, level and upward, `lead` seconds before the ring's height."""
    heading = cmath.exp(1j * rng.uniform(-0.1, math.pi + 0.1))
    is_close = rng.random() < 0.35
    speed = rng.uniform(0.4, 2) if is_close else rng.uniform(2, 5.5)
    fall = rng.uniform(1.8, 3.8) if is_close else rng.uniform(3.3, 6.2)
    spread = rng.choice([0.04, 0.12, 0.22, 0.4], p=[0.18, 0.32, 0.33, 0.17])
    target = spread * complex(rng.normal(), 0.7 * rng.normal()) * heading
    if rng.random() < 0.18 and heading.imag > 0.3:
        target += 1j * (BOARD_Y - BALL_RADIUS) * rng.uniform(1.8, 2.8)
    height = fall * lead - GRAVITY * lead**2 / 2
    return target - speed * heading * lead, height, speed * heading, GRAVITY * lead - fall


def shoot(rng: np.random.Generator, net: Net, seconds: float, lead: float) -> Attempt:
    place, z, velocity, rise = aim(rng, lead)
    bounce, grip = rng.uniform(0.35, 0.72), rng.uniform(0.6, 0.95)
    sway, swing = np.zeros((2, 3))
    stiffness, damping = rng.uniform(60, 220) * np.array([1, 1, 2.5]), rng.uniform(3, 9)
    steps, arrives, scores, inside, rose = [], None, None, False, False
    for step in range(round(seconds * RATE)):
        rise -= GRAVITY / RATE
        place, z, above = place + velocity / RATE, z + rise / RATE, z > 0
        # Until it has risen above the ring, the ball is in the shooter's hands.
        rose = rose or z > BALL_RADIUS
        away = place - RING_RADIUS * place / abs(place)
        gap = math.hypot(abs(away), z)
        closing = ((velocity * away.conjugate()).real + rise * z) / gap
        if rose and gap < BALL_RADIUS + 0.01 and closing < 0:
            push = (grip + bounce) * closing / gap
            velocity, rise = grip * velocity - push * away, grip * rise - push * z
            swing += rng.normal(0, 0.05, 3) * closing
        on_board = abs(place.real) < BOARD_HALF_WIDTH and BOARD_Z[0] < z < BOARD_Z[1]
        if on_board and 0 < BOARD_Y - place.imag < BALL_RADIUS and velocity.imag > 0:
            velocity, rise = complex(grip * velocity.real, -0.65 * velocity.imag), grip * rise
        inside = z < 0 and (inside or (above and abs(place) < RING_RADIUS))
        depth = -z / net.length if net.length else math.inf
        if inside and scores is None and z < -0.15:
            scores = step / RATE
        if inside and 0.1 < depth < 1.2:
            velocity -= (1.2 * net.drag * velocity + 150 * place) / RATE
            rise -= net.drag * rise * min(1.5 * depth, 1) / RATE
            swing = np.array([velocity.real, velocity.imag, 0.25 * rise])
        elif rose and 0.2 < depth < 1 and abs(place) < BALL_RADIUS + 0.16:
            velocity *= 1 - 3 / RATE
            swing = 0.5 * np.array([velocity.real, velocity.imag, 0])
        swing -= (stiffness * sway + damping * swing) / RATE
        sway = sway + swing / RATE
        if rose and arrives is None and rise < 0 and math.hypot(abs(place), z) < NEAR:
            arrives = step / RATE
        steps.append((place.real, place.imag, z, *sway))
    table = np.array(steps)
    # An air ball arrives too, where it is nearest.
    distance = np.linalg.norm(table[:, :3], axis=1) + (np.gradient(table[:, 2]) > 0)
    if arrives is None and distance.min() < 2 * NEAR:
        arrives = float(distance.argmin() / RATE)
    return Attempt(table[:, :3], table[:, 3:], arrives, scores)
