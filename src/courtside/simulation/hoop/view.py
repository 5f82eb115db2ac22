"""Drawing a hoop and its ball from any side, over a real picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from courtside.simulation.hoop.physics import (
    BALL_RADIUS,
    BOARD_HALF_WIDTH,
    BOARD_Y,
    BOARD_Z,
    RING_RADIUS,
    Net,
)

SUBPIXEL_BITS = 3
CORDS, KNOTS = 12, 5
FAR_AWAY = np.array([0, 0, -50.0])
"""A ball that is there is not drawn."""


@dataclass(frozen=True)
class Camera:
    axes: np.ndarray
    """(3, 3): rightward, downward and away."""
    distance: float
    pixels_per_metre: float
    centre: np.ndarray

    @classmethod
    def random(cls, rng: np.random.Generator, ring_pixels: float, centre: np.ndarray) -> "Camera":
        around = rng.uniform(-1.75, 1.75) + np.pi * (rng.random() < 0.07)
        up = np.radians(rng.choice([rng.uniform(-42, 0), rng.uniform(-20, 25)], p=[0.35, 0.65]))
        away = np.array([np.sin(around) * np.cos(up), np.cos(around) * np.cos(up), -np.sin(up)])
        right = np.array([np.cos(around), -np.sin(around), 0])
        down, roll = np.cross(away, right), rng.normal(0, 0.06)
        axes = np.array([right + roll * down, down - roll * right, away])
        return cls(axes, np.exp(rng.uniform(1.4, 3.3)), ring_pixels / RING_RADIUS / 2, centre)

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(..., 3) metres -> (..., 2) pixels, and the depth beyond the ring's centre."""
        seen = points @ self.axes.T
        scale = self.pixels_per_metre / (1 + seen[..., 2:] / self.distance).clip(0.2)
        return seen[..., :2] * scale + self.centre, seen[..., 2]


class HoopView:
    """One hoop, one ball and one camera, with random looks."""

    def __init__(self, camera: Camera, net: Net, rng: np.random.Generator) -> None:
        self.camera, self.net, light = camera, net, rng.uniform(0.55, 1.1)
        self._ring_colour = (light * _orange(rng, usually=0.85)).tolist()
        red = rng.random() < 0.15
        self._net_colour = (
            light * rng.uniform(170, 240) * np.array([1, *[1 - 0.6 * red] * 2])
        ).tolist()
        self._net_opacity, self._cord = rng.uniform(0.3, 1), int(rng.choice([1, 1, 2]))
        self._board = light * (
            rng.uniform(190, 240, 3) if rng.random() < 0.8 else rng.uniform(0, 240, 3)
        )
        self._from_behind = camera.axes[2, 1] < -0.15
        self._board_opacity = (
            1 if rng.random() < 0.4 and not self._from_behind else rng.uniform(0, 0.35)
        )
        self._paint = (light * rng.choice([[240, 240, 240], [200, 40, 30], [20, 20, 20]])).tolist()
        self._ball, self._exposure = _ball_sprite(light, rng), rng.uniform(0, 1) ** 1.5
        self._ball_scale, self._spin = rng.uniform(0.9, 1.15), rng.normal(0, 15)
        turn = np.arange(CORDS)[:, None] + np.array([1, -1])[:, None, None] * np.arange(KNOTS) / 2
        self._turn = np.exp(2j * np.pi * turn.reshape(-1, KNOTS) / CORDS)
        circle = RING_RADIUS * np.exp(
            2j * np.pi * (np.arange(CORDS)[:, None] + [0, 0.5, 1]) / CORDS
        )
        self._ring = camera.project(np.dstack([circle.real, circle.imag, 0 * circle.real]))

    @property
    def ring_top(self) -> float:
        """In pixels from the picture's top."""
        return float(self._ring[0][..., 1].min())

    def draw_board(self, picture: np.ndarray) -> None:
        def corners(half_width: float, low: float, high: float) -> list[np.ndarray]:
            x, z = half_width * np.array([-1, 1, 1, -1]), [low, low, high, high]
            return _fixed([self.camera.project(np.column_stack([x, [BOARD_Y] * 4, z]))[0]])

        outline = corners(BOARD_HALF_WIDTH, *BOARD_Z)
        filled = cv2.fillPoly(picture.copy(), outline, self._board.tolist(), shift=SUBPIXEL_BITS)
        cv2.addWeighted(filled, self._board_opacity, picture, 1 - self._board_opacity, 0, picture)
        lines = outline + corners(0.3, 0, 0.45)
        style = self._paint, 1, cv2.LINE_AA, SUBPIXEL_BITS
        cv2.polylines(picture, lines, True, *style)

    def draw(
        self, picture: np.ndarray, ball: np.ndarray, step: np.ndarray, sway: np.ndarray, frame: int
    ) -> None:
        """`step` is the ball's way in one frame. Whatever is nearer is drawn later."""
        cords, cord_depth = self.camera.project(self._cords(ball, sway))
        ring, ring_depth = self._ring
        depth = ball @ self.camera.axes[2]
        cord_is_far, ring_is_far = cord_depth[:, 1] > depth, ring_depth[:, 1] > depth
        self._draw_hoop(picture, cords[cord_is_far], ring[ring_is_far])
        self.draw_ball(picture, ball, step, frame)
        self._draw_hoop(picture, cords[~cord_is_far], ring[~ring_is_far])

    def draw_ball(
        self, picture: np.ndarray, ball: np.ndarray, step: np.ndarray, frame: int
    ) -> None:
        edge = ball + BALL_RADIUS * self._ball_scale * self.camera.axes[0]
        (centre, side, later), _ = self.camera.project(np.array([ball, edge, ball + step]))
        radius, streak = np.linalg.norm(side - centre), (later - centre) * self._exposure
        reach = radius + np.abs(streak) / 2 + 2
        low = (centre - reach).astype(int).clip(0)
        high = (centre + reach).astype(int).clip(max=picture.shape[1::-1])
        if (high - low < 1).any():
            return
        half = len(self._ball) / 2
        matrix = cv2.getRotationMatrix2D((half, half), self._spin * frame, radius / half)
        layers = [
            cv2.warpAffine(
                self._ball,
                matrix + np.column_stack([np.zeros((2, 2)), centre - half - low + share * streak]),
                (high - low).tolist(),
            )
            for share in (-0.38, -0.13, 0.13, 0.38)
        ]
        layer, patch = np.mean(layers, 0), picture[low[1] : high[1], low[0] : high[0]]
        patch[:] = (patch * (1 - layer[..., 3:]) + layer[..., :3]).clip(0, 255)

    def _cords(self, ball: np.ndarray, sway: np.ndarray) -> np.ndarray:
        """(cords, knots, 3). The net swells round a ball that is inside it."""
        down = np.linspace(0, 1, KNOTS)
        z = down * (sway[2] - self.net.length)
        radius = RING_RADIUS + (self.net.mouth - RING_RADIUS) * down**0.7
        if np.hypot(*ball[:2]) < RING_RADIUS:
            radius = np.maximum(
                radius, 1.05 * np.sqrt((BALL_RADIUS**2 - (z - ball[2]) ** 2).clip(0))
            )
        level = self._turn * radius + complex(*sway[:2]) * down
        return np.dstack([level.real, level.imag, np.broadcast_to(z, level.shape)])

    def _draw_hoop(self, picture: np.ndarray, cords: np.ndarray, ring: np.ndarray) -> None:
        if self.net.length and len(cords):
            style = self._net_colour, self._cord, cv2.LINE_8, SUBPIXEL_BITS
            netted = cv2.polylines(picture.copy(), _fixed(cords), False, *style)
            cv2.addWeighted(netted, self._net_opacity, picture, 1 - self._net_opacity, 0, picture)
        cv2.polylines(picture, _fixed(ring), False, self._ring_colour, 2, cv2.LINE_8, SUBPIXEL_BITS)


def _fixed(lines: np.ndarray | list[np.ndarray]) -> list[np.ndarray]:
    return list(np.rint(np.asarray(lines) * 2**SUBPIXEL_BITS).astype(np.int32))


def _orange(rng: np.random.Generator, usually: float) -> np.ndarray:
    if rng.random() > usually:
        return rng.uniform(10, 240, 3)
    green = rng.uniform(0.3, 0.68)
    return rng.uniform(130, 245) * np.array([1, green, green * rng.uniform(0.35, 1)])


def _ball_sprite(light: float, rng: np.random.Generator) -> np.ndarray:
    """(32, 32, 4): colour times opacity, and opacity."""
    y, x = np.mgrid[-1:1:32j, -1:1:32j]
    colour = np.full((32, 32, 3), _orange(rng, usually=0.85))
    if rng.random() < 0.25:
        colour[np.abs(np.abs(x) - 0.45) < 0.14] = rng.uniform(150, 240)
    seams = (np.abs(y) < 0.05) | (np.abs(np.abs(x) - 0.3 - 0.4 * y**2) < 0.05)
    shade = (1 - rng.uniform(0, 0.35) * (y + x**2)) * (1 - rng.uniform(0, 0.6) * seams)
    opacity = (12 * (1 - np.hypot(x, y))).clip(0, 1)[..., None]
    return np.dstack([light * colour * shade[..., None] * opacity, opacity]).astype(np.float32)
