"""The ball is found by its motion where no detector knows it."""

import cv2
import numpy as np
import pytest
from scenes import NAVY, WHITE, detections, follow, person

from courtside.cache.labels import Kind
from courtside.cache.records import MotionBlobs
from courtside.cache.store import stack
from courtside.perception.ball import flights
from courtside.perception.ball.motion_blobs import MAX_BLOBS, Neighbour, find_motion_blobs, soften
from courtside.perception.ball.path import find_ball
from courtside.perception.tracking.entities import follow_camera_shot
from courtside.perception.tracking.kits import Teams
from courtside.settings.perception import TrackSettings

ASPECT = 16 / 9
PLAYERS = [person(0.15, 0.7, WHITE), person(0.9, 0.7, NAVY)]
TIME = np.arange(30) / 10


def test_the_strongest_blob_is_the_spot_that_moves_against_a_panning_crowd():
    crowd = cv2.resize(
        np.random.default_rng(0).integers(0, 255, (45, 100, 3), np.uint8), (800, 360)
    )
    pictures = []
    for frame in range(3):
        picture = crowd[:, 8 * frame : 8 * frame + 640].copy()
        cv2.circle(picture, (270 + 30 * frame, 100), 5, (230, 110, 30), -1)
        cv2.circle(picture, (600, 330), 5, (230, 110, 30), -1)
        pictures.append(soften(picture))
    shift = np.array([[0, 0, -8 / 640], [0, 0, 0]])
    neighbours = [Neighbour(pictures[0], -shift), Neighbour(pictures[2], shift)]
    blobs = find_motion_blobs(pictures[1], neighbours, 0.2, np.zeros((9, 16), bool)).specks
    assert blobs[0, :2] * [640, 360] == pytest.approx([300, 100], abs=2.5)
    assert blobs[0, 2] > 2 * blobs[1, 2]
    assert not find_motion_blobs(pictures[1], [], 0.2, np.zeros((9, 16), bool)).specks.any()


def path_through(points, seed, pan=0.0):
    """The path among clutter, when `points` are motion blobs and the detector finds no ball."""
    rng = np.random.default_rng(seed)
    blobs = np.zeros((len(TIME), MAX_BLOBS, 3))
    blobs[:, 1:8] = rng.uniform((0, 0, 0.3), (1, 1, 1.2), (len(TIME), 7, 3))
    for sample, point in points.items():
        blobs[sample, 0] = *point, 1.6
    affine = np.tile([[0, 0, pan], [0, 0, 0]], (len(TIME), 1, 1))
    return find_ball(
        stack([detections(PLAYERS)] * len(TIME)), TIME, affine, ASPECT, 1.2, MotionBlobs(blobs)
    )


def arc(sample, pan=0.0):
    """A shot of 1.3 s. Players are 2 m and 0.2 pictures tall."""
    flown = (sample - 8) / 10
    return 0.3 + (0.3 + pan) * flown, 0.4 - 0.62 * flown + 0.981 / 2 * flown**2


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("pan", [0, -0.2])
def test_a_shot_is_followed_through_clutter_and_its_gap_is_filled_on_the_arc(seed, pan):
    seen = [sample for sample in range(8, 22) if sample not in (13, 14, 15)]
    path = path_through({sample: arc(sample, pan) for sample in seen}, seed, pan)
    assert path.seen[seen].all()
    assert path.filled[13:16].sum() >= 2
    assert path.position[8:22] == pytest.approx(
        np.array([arc(n, pan) for n in range(8, 22)]), abs=0.012
    )


@pytest.mark.parametrize(
    "points",
    [{}, {n: (0.2 + 0.02 * n, 0.3) for n in range(30)}, dict.fromkeys(range(30), (0.5, 0.2))],
    ids=["clutter", "a running head", "a flickering light"],
)
def test_what_does_not_fall_is_no_flight(points):
    assert not path_through(points, 0).seen.any()


def test_a_flight_across_two_blocks_of_the_search_is_found_whole(monkeypatch):
    points = {sample: arc(sample) for sample in range(8, 22)}
    whole = path_through(points, 0)
    monkeypatch.setattr(flights, "BLOCK_SAMPLES", 7)
    assert np.array_equal(path_through(points, 0).position, whole.position)


def test_repeated_frames_make_no_flights_of_clutter():
    blobs = np.random.default_rng(0).uniform((0, 0, 0.3), (1, 1, 1.2), (100, MAX_BLOBS, 3))
    boxes, frame = stack([detections(PLAYERS)] * 300), np.arange(300) // 3
    entities, _ = follow_camera_shot(
        boxes, np.zeros((300, 2, 3)), Teams.fit(boxes), 0, fps=30, aspect=ASPECT,
        settings=TrackSettings(), motion_blobs=MotionBlobs(blobs[frame]), shown=frame / 10,
    )  # fmt: skip
    assert not entities.ball_seen.any()


def test_the_rim_is_the_candidate_that_stays_and_not_one_that_flickers_up():
    def rim(x, score):
        return (x - 0.02, 0.2, x + 0.02, 0.22), Kind.RIM, score, (0, 0, 0)

    samples = [[*PLAYERS, rim(0.7 - 0.01 * n, 0.5)] for n in range(20)] + [PLAYERS] * 20
    samples[5].append(rim(0.1, 0.9))
    samples[35] = [*PLAYERS, rim(0.1, 0.9)]
    entities = follow(samples, pan=-0.1)
    assert entities.rim[:20, 0] == pytest.approx(0.7 - 0.01 * np.arange(20))
    assert entities.rim_seen.tolist() == [True] * 20 + [False] * 20
