"""A broadcast camera: it stands high beside the court, and only turns and zooms."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from courtside.simulation.ball import BallPath
from courtside.simulation.court import RIM_X, lift
from courtside.simulation.script import TICK, Script

ASPECT = 16 / 9
_VIEW_METRES = (14.2, 15.6)
"""The range of the picture's width, at the point that the camera aims at."""
_AIM_HEIGHT = 0.9
_SMOOTHING_SECONDS = 0.55


@dataclass(frozen=True)
class SteadyCamera:
    """A camera that ignores the ball. It has the half court in view in the middle of the play."""

    pan: float = 0.0
    """Picture widths per second, at the picture's centre. Positive turns right."""
    zoom: float = 1.0
    """The factor by which the picture grows each second."""

    def __post_init__(self) -> None:
        if not (np.isfinite(self.pan) and 0 < self.zoom < np.inf):
            raise ValueError(f"{self} needs a finite pan and a positive zoom (1 for none).")


@dataclass(frozen=True)
class Camera:
    position: np.ndarray
    """(3,) in court metres."""
    lens: np.ndarray
    """(T, 3, 3): a ray from `position` -> (x, y, 1) in the picture, times its depth."""
    focal: np.ndarray
    """(T,) in picture widths."""

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(T or 1, ..., 3) points -> (T, ..., 2) positions, and (T, ...) picture widths a metre."""
        rays = (points - self.position).reshape(len(points), -1, 3) @ self.lens.swapaxes(1, 2)
        shape = (len(rays), *points.shape[1:-1])
        position, scale = rays[..., :2] / rays[..., 2:], self.focal[:, None] / rays[..., 2]
        return position.reshape(*shape, 2), scale.reshape(shape)

    def homography(self, source: int, target: int) -> np.ndarray:
        """(3, 3): takes anything that stands still from one frame's positions to another's."""
        matrix = self.lens[target] @ np.linalg.inv(self.lens[source])
        return matrix / matrix[2, 2]

    def follow(self, positions: np.ndarray, source: int, target: int) -> np.ndarray:
        """Where (..., 2) still points of frame `source` are in frame `target`."""
        matrix = self.homography(source, target)
        moved = positions @ matrix[:, :2].T + matrix[:, 2]
        return moved[..., :2] / moved[..., 2:]


def film(
    script: Script,
    ball: BallPath,
    time: np.ndarray,
    steady: SteadyCamera | None,
    rng: np.random.Generator,
) -> Camera:
    """Place a camera, and turn it after the ball unless it is `steady`."""
    position = np.array([rng.uniform(-1.5, 1.5), rng.uniform(-31, -27), rng.uniform(9.5, 11.5)])
    half_court = script.side * (RIM_X - 3.2)
    focal = np.linalg.norm(position - [half_court, 0, _AIM_HEIGHT]) / rng.uniform(*_VIEW_METRES)
    if steady:
        yaw, pitch = _angles(np.array([half_court, 0, _AIM_HEIGHT]) - position)
        since = time - script.duration / 2
        focals = focal * steady.zoom**since
        # A longer lens must turn more slowly to move the picture at the same speed.
        turned = since if steady.zoom == 1 else (1 - steady.zoom**-since) / np.log(steady.zoom)
        yaws = yaw + steady.pan * turned / (focal * np.cos(pitch))
        return Camera(position, _lens(yaws, np.full_like(yaws, pitch), focals), focals)

    # Smoothing on ticks, and not on frames, gives the same camera at any frame rate.
    ticks = np.arange(0, script.duration + TICK / 2, TICK)
    path = gaussian_filter1d(ball.at(ticks)[0], _SMOOTHING_SECONDS / TICK, axis=0, mode="nearest")
    x, y, z = (np.interp(time, ticks, axis) for axis in path.T)
    aim = lift(0.55 * x + 0.45 * half_court + 0.2j * y, _AIM_HEIGHT + 0.25 * (z - _AIM_HEIGHT))
    focals = focal * (1 + 0.012 * script.side * (x - half_court))
    return aimed(position, aim, focals, ASPECT)


def in_picture(points: np.ndarray) -> np.ndarray:
    return (np.abs(points - 0.5) < 0.5).all(-1)


def aimed(position: np.ndarray, aim: np.ndarray, focal: np.ndarray, aspect: float) -> Camera:
    """A camera that has the (T, 3) points in the middle of its picture."""
    return Camera(position, _lens(*_angles(aim - position), focal, aspect), focal)


def _angles(rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The yaw, to the right of straight across the court, and the pitch, downward."""
    x, y, z = rays.T
    return np.arctan2(x, y), np.arctan2(-z, np.hypot(x, y))


def _lens(
    yaw: np.ndarray, pitch: np.ndarray, focal: np.ndarray, aspect: float = ASPECT
) -> np.ndarray:
    heading = 1j * np.exp(-1j * yaw)
    ahead = lift(heading * np.cos(pitch), -np.sin(pitch))
    right = lift(-1j * heading, 0)
    down = np.cross(ahead, right)
    focal = focal[:, None]
    return np.stack([focal * right + ahead / 2, aspect * focal * down + ahead / 2, ahead], 1)
