"""The courts, in metres: x from the left baseline and y from the far sideline, as filmed."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

import numpy as np

CourtName = Literal["nba", "fiba", "ncaa", "high_school"]
Position = tuple[float, float]

RIM_HEIGHT, RING_WIDTH = 3.05, 0.46
GRAVITY = 9.81


class Line(IntEnum):
    """The kinds of line. Those at the two ends are of one kind."""

    FAR_SIDELINE = 0
    NEAR_SIDELINE = 1
    BASELINE = 2
    CENTRE_LINE = 3
    CENTRE_CIRCLE = 4
    THREE_POINT = 5
    LANE_FAR = 6
    LANE_NEAR = 7
    FREE_THROW = 8
    FREE_THROW_ARC = 9


@dataclass(frozen=True)
class Court:
    length: float
    width: float
    basket_x: float
    arc_radius: float
    corner_three: float
    """How far the straight part of the three-point line is from the basket."""
    lane_width: float
    free_throw_x: float
    circle_radius: float

    @property
    def size(self) -> np.ndarray:
        return np.array([self.length, self.width])

    @property
    def baskets(self) -> np.ndarray:
        """(2, 2): the places under the left and the right one."""
        return np.array([[x, self.width / 2] for x in (self.basket_x, self.length - self.basket_x)])

    @property
    def free_throw_distance(self) -> float:
        """From under the basket to the feet of a player at the line."""
        return self.free_throw_x - self.basket_x + 0.25

    def from_basket(self, position: Position | np.ndarray, end: int) -> tuple[float, float]:
        """How far out toward the centre, and how far to the left of a shooter who faces it."""
        x, y = (position - self.baskets[end]) * (-1 if end else 1)
        return float(x), float(y)

    def beyond_arc(self, out: float, across: float) -> float:
        """Metres outside the three-point line, for a place as `from_basket` gives it."""
        return max(
            float(np.hypot(max(out, 0), across)) - self.arc_radius, abs(across) - self.corner_three
        )

    def outside(self, positions: np.ndarray) -> np.ndarray:
        """How far (..., 2) places are out of bounds."""
        return np.linalg.norm(positions - positions.clip(0, self.size), axis=-1)

    def lines(self) -> list[tuple[Line, np.ndarray]]:
        """Each line as a path of (N, 2) places."""
        middle, half_lane = self.width / 2, self.lane_width / 2
        reach = np.arcsin(self.corner_three / self.arc_radius)
        curve = arc((self.basket_x, middle), self.arc_radius, reach)
        far, near, front = middle - half_lane, middle + half_lane, self.free_throw_x
        left = {
            Line.BASELINE: [(0, 0), (0, self.width)],
            Line.THREE_POINT: [(0, curve[0, 1]), *curve, (0, curve[-1, 1])],
            Line.LANE_FAR: [(0, far), (front, far)],
            Line.LANE_NEAR: [(0, near), (front, near)],
            Line.FREE_THROW: [(front, far), (front, near)],
            Line.FREE_THROW_ARC: list(arc((front, middle), self.circle_radius, np.pi / 2)),
        }
        return [
            (Line.FAR_SIDELINE, np.array([(0, 0), (self.length, 0)])),
            (Line.NEAR_SIDELINE, np.array([(0, self.width), (self.length, self.width)])),
            (Line.CENTRE_LINE, np.array([(self.length / 2, 0), (self.length / 2, self.width)])),
            (Line.CENTRE_CIRCLE, arc((self.length / 2, middle), self.circle_radius, np.pi)),
            *((line, np.array(path)) for line, path in left.items()),
            *((line, self.mirrored(np.array(path))) for line, path in left.items()),
        ]

    def mirrored(self, positions: np.ndarray) -> np.ndarray:
        """The same (..., 2) places at the other end."""
        return positions * [-1, 1] + [self.length, 0]


def arc(centre: Position, radius: float, reach: float) -> np.ndarray:
    """Places on an arc that reaches so many radians to either side of the x axis."""
    angles = np.linspace(-reach, reach, 41)
    return centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])


COURTS: dict[CourtName, Court] = {
    "nba": Court(28.65, 15.24, 1.6, 7.24, 6.71, 4.88, 5.79, 1.83),
    "fiba": Court(28.0, 15.0, 1.575, 6.75, 6.6, 4.9, 5.8, 1.8),
    "ncaa": Court(28.65, 15.24, 1.6, 6.75, 6.6, 3.66, 5.79, 1.83),
    "high_school": Court(25.6, 15.24, 1.6, 6.02, 6.02, 3.66, 5.79, 1.83),
}
