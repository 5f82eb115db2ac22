"""A broadcaster's camera and a phone that film a game, each with its picture's aspect."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from courtside.simulation.camera import ASPECT, Camera, aimed
from courtside.simulation.court import HALF_LENGTH, HALF_WIDTH, RIM_X, lift
from courtside.simulation.game.director import FPS, Game


def broadcast(game: Game, rng: np.random.Generator) -> tuple[Camera, float]:
    """High beside the court, and now and then behind a basket."""
    position = np.array([rng.normal(0, 2.5), -rng.uniform(15, 34), 0.0])
    position[2] = -position[1] * rng.uniform(0.2, 0.55)
    if rng.random() < 0.08:
        position = np.array([rng.choice([-1, 1]) * rng.uniform(20, 30), rng.normal(0, 5), 8.0])
    aim = _following(game, rng, pull=rng.uniform(0.35, 0.85), height=rng.uniform(0.5, 1.9))
    width = np.exp(rng.uniform(np.log(11), np.log(21)) + 0.1 * _drift(len(aim), 2.0, rng))
    return aimed(position, aim, np.linalg.norm(aim - position, axis=1) / width, ASPECT), ASPECT


def phone(game: Game, rng: np.random.Generator) -> tuple[Camera, float]:
    """Low and near. It stands still or is held by hand, upright or on its side."""
    side = game.side or np.sign(game.ball[:, 0].mean())
    x = rng.uniform(-2, HALF_LENGTH)
    y = rng.choice([-1, 1]) * (HALF_WIDTH + rng.uniform(0.5, 5))
    position = np.array([side * x, y * (rng.random() if x < 1 else 1), rng.uniform(0.6, 3.5)])
    aim = _following(game, rng, pull=0.4, height=rng.uniform(1.5, 2.2))
    if game.side and rng.random() < 0.5:
        aim = np.broadcast_to(lift(side * (RIM_X - 3), aim[0, 2]), aim.shape)
    else:
        aim = aim + 0.08 * np.column_stack([_drift(len(aim), 0.3, rng) for _ in range(3)])
    aspect = 1 / ASPECT if rng.random() < 0.35 else ASPECT
    focal = np.full(len(aim), rng.uniform(0.6, 1.2) * max(1 / aspect, 1))
    return aimed(position, aim, focal, aspect), aspect


def _following(game: Game, rng: np.random.Generator, pull: float, height: float) -> np.ndarray:
    """(T, 3): the ball, smoothed, and drawn toward the half court that it is in."""
    x, y, z = gaussian_filter1d(game.ball, rng.uniform(0.45, 1.1) * FPS, axis=0, mode="nearest").T
    half_court = np.tanh(x / 4) * (RIM_X - rng.uniform(2, 5))
    place = x + pull * (half_court - x) + 1j * rng.uniform(0, 0.4) * y
    return lift(place, height + rng.uniform(0, 0.5) * (z - 1.2))


def _drift(samples: int, seconds: float, rng: np.random.Generator) -> np.ndarray:
    """Smooth noise with a deviation of about 1."""
    sigma = seconds * FPS
    return gaussian_filter1d(rng.normal(size=samples), sigma, mode="wrap") * np.sqrt(3.5 * sigma)
