import numpy as np
import pytest

from courtside.simulation.hoop.physics import (
    BALL_RADIUS,
    GRAVITY,
    RATE,
    RING_RADIUS,
    Net,
    shoot,
)


@pytest.fixture(scope="module")
def attempts():
    rngs = map(np.random.default_rng, range(150))
    return [shoot(rng, Net.random(rng), 2.5, 0.5) for rng in rngs]


def test_a_shot_scores_if_and_only_if_it_falls_through_the_ring(attempts):
    for attempt in attempts:
        x, y, z = attempt.ball.T
        falls = np.flatnonzero((z[:-1] > 0) & (z[1:] <= 0)) + 1
        assert (attempt.scores is not None) == (np.hypot(x, y)[falls[-1]] < RING_RADIUS)
        assert attempt.scores is None or attempt.arrives < attempt.scores
    assert 0.3 < np.mean([attempt.scores is not None for attempt in attempts]) < 0.7


def test_the_ball_never_falls_through_the_iron_or_gains_energy_on_it(attempts):
    for attempt in attempts:
        x, y, z = attempt.ball[attempt.ball[:, 2].argmax() :].T
        assert np.hypot(np.hypot(x, y) - RING_RADIUS, z).min() > 0.7 * BALL_RADIUS
        speed = np.linalg.norm(np.diff(attempt.ball, axis=0), axis=1) * RATE
        energy = speed**2 / 2 + GRAVITY * attempt.ball[1:, 2]
        assert energy.max() < energy[0] + 0.5
