"""People who steer toward targets, keep out of each other's way and turn to look."""

import numpy as np
from scipy.interpolate import CubicSpline

from courtside.simulation import court
from courtside.simulation.script import TICK

WALK, JOG, RUN, SPRINT = 1.0, 1.8, 3.6, 5.8
"""Metres per second."""
_STEERING_GAIN = 2.6
"""Speed wanted per metre left to go, in 1/s."""
_REACTION_SECONDS = 0.22
_MAX_TURN_RADIANS = 8.0 * TICK
_STRIDES_PER_SECOND = (1.0, 0.17)
"""At rest, and more per m/s."""


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.abs(vector) + 1e-9)


class Runners:
    """A tick is one `steer` and then one `turn`. Places and directions are x + iy."""

    def __init__(self, place: np.ndarray, angle: np.ndarray, stride: np.ndarray) -> None:
        self.place, self.angle, self.stride = place, angle, stride
        self.top_speed = np.full(len(place), JOG)
        self.velocity = np.zeros(len(place), complex)
        self.history = [np.array([place, angle, stride])]

    def steer(self, target: np.ndarray, steady: int, spacing_metres: float = 1.0) -> None:
        """Others make way for `steady`, or a drive would never reach the basket."""
        inside = court.HALF_WIDTH - 0.4
        target.imag = np.clip(target.imag, -inside, inside)
        way = target - self.place
        wanted = unit(way) * np.minimum(_STEERING_GAIN * np.abs(way), self.top_speed)
        apart = self.place[:, None] - self.place
        push = (unit(apart) * np.maximum(1 - np.abs(apart) / spacing_metres, 0)).sum(1)
        push[steady] = 0
        self.velocity += (wanted + 2 * RUN * push - self.velocity) * TICK / _REACTION_SECONDS
        self.place += self.velocity * TICK

    def turn(self, look: np.ndarray) -> None:
        turn = np.angle(look * np.exp(-1j * self.angle))
        self.angle += np.clip(0.6 * turn, -_MAX_TURN_RADIANS, _MAX_TURN_RADIANS)
        rate = _STRIDES_PER_SECOND[0] + _STRIDES_PER_SECOND[1] * np.abs(self.velocity)
        self.stride += 2 * np.pi * rate * TICK
        self.history.append(np.array([self.place, self.angle, self.stride]))

    def path(self) -> CubicSpline:
        return CubicSpline(np.arange(len(self.history)) * TICK, np.array(self.history))
