"""The rim in play, from candidates that are laid out by hand."""

import numpy as np
import pytest
from scenes import WHITE, detections, follow, person

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import RimCandidates
from courtside.cache.store import stack
from courtside.perception.ball.path import BallPath
from courtside.perception.tracking.rim import find_hoops, given_hoop

ASPECT, PLAYER = 16 / 9, person(0.5, 0.7, WHITE)


def looks(count, rings_at):
    """`rings_at(sample)` gives the x, y, width and score of each candidate in every fifth."""
    table, looked = np.zeros((count, 3, 4)), np.arange(count) % 5 == 2
    for sample in np.flatnonzero(looked):
        for slot, ring in enumerate(rings_at(sample)):
            table[sample, slot] = ring
    return RimCandidates(looked, table[..., :3], table[..., 3])


def found(candidates, ball=None, camera=0.0, things=None):
    count = len(things or candidates)
    seen = np.full(count, ball is not None)
    path = BallPath(np.zeros((count, 2)) if ball is None else ball, seen, seen & False)
    boxes = stack(map(detections, things or [[PLAYER]] * count))
    return find_hoops(boxes, candidates, path, np.broadcast_to(camera, (count, 2, 3)), 10, ASPECT)


def test_a_rim_follows_a_pan_and_a_zoom_between_the_looks_and_loses_their_jitter():
    rng, grown = np.random.default_rng(0), 1.005 ** np.arange(60)
    camera, truth = np.array([[0.05, 0, -0.09], [0, 0.05, -0.025]]), [np.array([0.8, 0.3])]
    for _ in grown[1:]:
        truth.append(truth[-1] + camera @ [*truth[-1], 1] / 10)
    rim = found(
        looks(60, lambda n: [(*truth[n] + rng.normal(0, 0.003, 2), 0.03 * grown[n], 0.7)]),
        camera=camera,
    )
    assert set(rim.hoop_track[:, 0]) == {0}
    assert np.abs(rim.hoop_ring[:, 0, :2] - truth).max() < 0.006
    assert rim.hoop_ring[:, 0, 2] == pytest.approx(0.03 * grown, rel=0.01)


def detected(x, y):
    return (x - 0.02, y - 0.01, x + 0.02, y + 0.01), Kind.RIM, 0.5, (0, 0, 0)


def rare_looks(rings_at):
    """Those of a camera that is taken to stand still: three seconds apart."""
    candidates = looks(35, lambda n: [rings_at(n)] if n in (2, 32) else [])
    return RimCandidates(candidates.ring_score.any(1), candidates.rings, candidates.ring_score)


def test_the_detector_does_not_pull_a_still_ring_from_where_the_finder_saw_it():
    things = [[PLAYER, detected(0.525, 0.29)]] * 35
    rim = found(rare_looks(lambda _: (0.5, 0.3, 0.04, 0.6)), things=things)
    assert rim.hoop_ring[:, 0] == pytest.approx(np.tile([0.5, 0.3, 0.04], (35, 1)), abs=0.002)


def test_far_along_a_pan_the_detector_mends_the_drift_of_the_cameras_motion():
    truth = 0.9 - 0.02 * np.arange(35) + 0.02 * np.sin(np.linspace(0, np.pi, 35)) ** 2
    things = [[PLAYER, detected(x, 0.3)] for x in truth]
    camera = np.array([[0, 0, -0.2], [0, 0, 0]])
    rim = found(rare_looks(lambda n: (truth[n], 0.3, 0.04, 0.6)), camera=camera, things=things)
    assert rim.hoop_ring[:, 0, 0] == pytest.approx(truth, abs=0.008)


def test_a_rim_that_is_hidden_for_a_while_is_kept_and_one_that_flickers_up_is_not():
    def rings(sample):
        return [(0.1, 0.5, 0.08, 0.6)] if sample == 42 else [(0.7, 0.2, 0.03, 0.7)]

    rim = found(looks(90, rings))
    assert (rim.hoop_track[:, 0] != NONE).all()
    assert rim.hoop_ring[:, 0, :2] == pytest.approx(np.tile([0.7, 0.2], (90, 1)))


def test_of_two_hoops_the_one_that_the_ball_goes_to_is_in_play_and_else_the_larger():
    both = looks(200, lambda _: [(0.2, 0.3, 0.03, 0.8), (0.8, 0.3, 0.04, 0.8)])
    assert found(both).hoop_ring[..., 0] == pytest.approx(np.tile([0.8, 0.2], (200, 1)))
    ball = np.full((200, 2), 0.5)
    ball[40:45], ball[150:155] = (0.2, 0.28), (0.8, 0.28)
    assert found(both, ball).hoop_ring[[35, 50, 145, 160], 0, 0] == pytest.approx(
        [0.2, 0.2, 0.8, 0.8]
    )


@pytest.mark.parametrize(
    ("height", "width", "score", "is_watched"),
    [
        (0.75, 0.06, 0.3, False),
        (0.75, 0.06, 0.6, True),
        (0.75, 0.03, 0.3, True),
        (0.4, 0.06, 0.3, True),
    ],
    ids=["the centre circle", "sure", "seen from the stands", "near"],
)
def test_a_faint_wide_ring_at_the_players_feet_is_no_hoop(height, width, score, is_watched):
    rim = found(looks(40, lambda _: [(0.2, 0.3, 0.03, 0.7), (0.6, height, width, score)]))
    assert ((rim.hoop_track != NONE).sum(1) == 1 + is_watched).all()


def test_a_rim_that_a_pan_takes_out_of_the_picture_is_no_longer_seen():
    def box(x):
        return (x - 0.02, 0.2, x + 0.02, 0.22), Kind.RIM, 0.8, (0, 0, 0)

    things = [[PLAYER, box(0.2 - 0.01 * n)] for n in range(20)] + [[PLAYER]] * 20
    rim = found(None, camera=np.array([[0, 0, -0.1], [0, 0, 0]]), things=things)
    assert rim.hoop_ring[:20, 0, 0] == pytest.approx(0.2 - 0.01 * np.arange(20))
    assert (rim.hoop_track[:20, 0] != NONE).all()
    assert (rim.hoop_track[24:] == NONE).all()


@pytest.mark.parametrize(
    ("place", "width"),
    [((0.2, 0.3, 0.05), 0.05), ((0.21, 0.3), 0.03), ((0.6, 0.3), 0.25 * 0.2 / ASPECT)],
    ids=["stated", "of the ring that is there", "from the players"],
)
def test_a_users_rim_is_taken_and_its_width_is_filled_in(place, width):
    candidates = looks(20, lambda _: [(0.9, 0.1, 0.1, 0.9), (0.2, 0.3, 0.03, 0.1)])
    rim = given_hoop(place, stack([detections([PLAYER])] * 20), candidates, ASPECT)
    assert (rim.hoop_ring[:, 0, :2] == place[:2]).all()
    assert rim.hoop_ring[:, 0, 2] == pytest.approx(width)


def test_the_rim_is_the_candidate_that_stays_and_not_one_that_flickers_up():
    def rim(x, score):
        return (x - 0.02, 0.2, x + 0.02, 0.22), Kind.RIM, score, (0, 0, 0)

    samples = [[PLAYER, rim(0.7 - 0.01 * n, 0.5)] for n in range(20)] + [[PLAYER]] * 20
    samples[5].append(rim(0.1, 0.9))
    samples[35] = [PLAYER, rim(0.1, 0.9)]
    entities = follow(samples, pan=-0.1)
    assert entities.rim[:20, 0] == pytest.approx(0.7 - 0.01 * np.arange(20))
    assert entities.rim_seen.tolist() == [True] * 20 + [False] * 20
