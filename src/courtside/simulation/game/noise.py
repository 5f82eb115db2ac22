"""Noise that lasts, as perception's mistakes do."""

import numpy as np


def bursts(
    shape: tuple[int, ...], share: float, samples: float, rng: np.random.Generator
) -> np.ndarray:
    """True for this share of the time, which is the first axis, in bursts of about `samples`."""
    return step_noise(shape, samples, rng) < share


def step_noise(shape: tuple[int, ...], samples: float, rng: np.random.Generator) -> np.ndarray:
    """Values from 0 to 1, each of which stays for about `samples`."""
    redrawn = rng.random(shape) < 1 / samples
    time = np.arange(shape[0]).reshape(-1, *[1] * (len(shape) - 1))
    return np.take_along_axis(rng.random(shape), np.maximum.accumulate(redrawn * time), 0)


def jitter(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Noise of deviation 1, of which each sample shares half with the next."""
    noise = rng.standard_normal((shape[0] + 1, *shape[1:]), np.float32)
    return (noise[1:] + noise[:-1]) / np.sqrt(2)
