from dataclasses import fields, replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Entities
from courtside.cache.store import stack
from courtside.perception.geometry import centres, sizes
from courtside.perception.interfaces import batches
from courtside.perception.pose.schedule import Measured, choose_players, fill_poses

SAMPLES, PLAYERS = 10, 5


def scene(seed, presence=1.0):
    """Players run, come nearer and raise their joints evenly. Their slots keep changing."""
    rng, time = np.random.default_rng(seed), np.arange(SAMPLES)[:, None, None]
    middle = rng.uniform(0.3, 0.7, (PLAYERS, 2)) + rng.normal(0, 0.01, (SAMPLES, PLAYERS, 2))
    half = (0.05 + 0.002 * time) * [0.4, 1]
    boxes = np.dstack([middle - half, middle + half])
    places = rng.uniform(-0.2, 0.2, (PLAYERS, 17, 2)) - 0.01 * time[..., None]
    points = centres(boxes)[:, :, None] + sizes(boxes)[..., None, 1:] * places
    joints = np.concatenate([points, np.full((SAMPLES, PLAYERS, 17, 1), 0.9)], -1)
    order = rng.random((SAMPLES, PLAYERS)).argsort(1)
    slots, present = (time[..., 0], order), rng.random(order.shape) < presence
    blank = Entities(*np.zeros((len(fields(Entities)), SAMPLES)))
    entities = replace(
        blank,
        boxes=boxes[slots],
        track=np.where(present, order, NONE),
        role=present * Kind.PLAYER,
        ball=middle[:, 3],
        ball_seen=np.ones(SAMPLES, bool),
        ball_filled=np.zeros(SAMPLES, bool),
    )
    return entities, joints[slots] * present[..., None, None]


def thinned(entities, joints, every, near):
    blocks = batches(range(SAMPLES), every)
    chosen = np.vstack([choose_players(entities[np.array(rows)], near, 1.0) for rows in blocks])
    measured = (
        Measured(entities[n], joints[n] * chosen[n, :, None, None], chosen[n])
        for n in range(SAMPLES)
    )
    poses, origins = map(stack, zip(*fill_poses(batches(measured, every)), strict=True))
    return chosen, poses.joints, origins.joints_filled


def test_the_player_at_the_ball_is_always_measured_and_the_others_are_interpolated():
    entities, joints = scene(0)
    chosen, poses, filled = thinned(entities, joints, every=3, near=1)
    assert chosen.sum(1).tolist() == [5, 1, 1, 5, 1, 1, 5, 1, 1, 5]
    assert chosen[entities.track == 3].all()
    assert (filled == ~chosen).all()
    np.testing.assert_allclose(poses, joints, atol=1e-9)


def test_nobody_is_at_a_ball_that_is_far_away():
    entities, joints = scene(0)
    chosen, *_ = thinned(replace(entities, ball=np.full((SAMPLES, 2), 0.01)), joints, 5, near=2)
    assert chosen.sum(1).tolist() == [5, 0, 0, 0, 0] * 2


def test_a_joint_that_one_measurement_missed_is_not_dragged_towards_it():
    entities, joints = scene(1)
    missed = joints.copy()
    missed[3, :, 0] = 0.0
    _, poses, _ = thinned(entities, missed, every=3, near=0)
    np.testing.assert_allclose(poses[2, :, 0, :2], joints[2, :, 0, :2], atol=0.003)
    np.testing.assert_allclose(poses[2, :, 0, 2], 0.3)


@given(st.integers(0, 999), st.integers(1, 6), st.integers(0, 3))
def test_whoever_is_there_has_their_joints_however_they_come_and_go(seed, every, near):
    entities, joints = scene(seed, presence=0.6)
    _, poses, _ = thinned(entities, joints, every, near)
    np.testing.assert_allclose(poses, joints, atol=0.008)
