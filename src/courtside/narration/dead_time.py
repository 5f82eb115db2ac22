"""What the picture shows to be no part of the game: replays, and balls handed to a referee."""

from collections.abc import Sequence

import numpy as np

from courtside.basketball.actions import Action
from courtside.basketball.court import GRAVITY, RING_WIDTH
from courtside.basketball.events import Play
from courtside.cache.labels import Kind
from courtside.cache.records import Entities
from courtside.narration.predict import Narrated
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import FPS
from courtside.perception.geometry import centres, distance, sizes
from courtside.perception.motion.camera import pan_so_far

REPLAY_SECONDS = 45.0
"""A replay follows its shot within this."""
MIN_PLAYERS, SAME_PLACE_HEIGHTS, MOVED_HEIGHTS, MIN_SAME_SHARE = 3, 0.05, 0.3, 0.5
GRAVITY_RINGS, SLOW_GRAVITY_SHARE = GRAVITY / RING_WIDTH, 0.22
"""In widths of the ring. Half speed makes it a quarter, and a ball nearer the camera more."""
MIN_FLIGHT_SAMPLES, MAX_FLIGHT_ERROR_RINGS = 10, 0.15
MAX_RING_WIDTH = 0.25
"""Of the picture's. Beside so near a ring, the ball's own distance decides how it seems to fall."""
CAUGHT_SECONDS = 0.8


def live_plays(narrated: Sequence[Narrated], video: VideoScenes) -> list[Narrated]:
    """A camera shot that repeats a shot, from the same camera or in slow motion, has no plays."""
    replays: set[int] = set()
    live_shots: list[Play] = []
    for shot in (each.play for each in narrated if each.play.is_shot):
        camera_shot = video.camera_shot_at(shot.middle)
        earlier = [
            other
            for other in live_shots[-3:]
            if other.end * FPS <= camera_shot.start + 1 and shot.start - other.end < REPLAY_SECONDS
        ]
        if earlier and (
            _is_slow(shot, video) or any(_repeats(shot, other, video) for other in earlier)
        ):
            replays.add(camera_shot.start)
        else:
            live_shots.append(shot)
    return [
        each
        for each in narrated
        if video.camera_shot_at(each.play.middle).start not in replays
        and not (each.play.action is Action.PASS and _goes_to_a_referee(each.play, video))
    ]


def _repeats(shot: Play, earlier: Play, video: VideoScenes) -> bool:
    """Whether its players stand as they did, in pictures in which they do not merely stand."""
    now, then = (
        video.record("entities", Entities, video.samples(p, 0, p.end - p.start))
        for p in (shot, earlier)
    )
    errors = np.array(
        [
            [_apart(now[a], then[b], video.header.aspect) for b in range(len(then))]
            for a in range(len(now))
        ]
    )
    same = errors.min(1) < SAME_PLACE_HEIGHTS
    return bool(same.mean() >= MIN_SAME_SHARE and np.median(errors[same].max(1)) > MOVED_HEIGHTS)


def _apart(first: Entities, second: Entities, aspect: float) -> float:
    """The usual distance from one sample's players to the nearest of another, in heights."""
    boxes, others = (sample.boxes[sample.role == Kind.PLAYER] for sample in (first, second))
    if min(len(boxes), len(others)) < MIN_PLAYERS:
        return 1.0
    nearest = distance(centres(boxes)[:, None], centres(others), aspect).min(1)
    return float(np.median(nearest / sizes(boxes)[:, 1]))


def _is_slow(shot: Play, video: VideoScenes) -> bool:
    """By how slowly the ball falls."""
    samples = video.samples(shot, 0, shot.end - shot.start)
    people, hoops = video.record("entities", Entities, samples), video.hoop(samples)[0]
    time, aspect = np.arange(len(people)) / FPS, video.header.aspect
    flying = people.ball_seen & people.rim_seen & (people.ball[:, 1] < people.rim[:, 1])
    flying &= hoops.hoop_ring[:, 0, 2] < MAX_RING_WIDTH
    if flying.sum() < MIN_FLIGHT_SAMPLES:
        return False
    pan = pan_so_far(video.camera_affine(samples), time)
    heights = (people.ball - pan)[flying, 1] / (np.median(hoops.hoop_ring[flying, 0, 2]) * aspect)
    curve = np.polyfit(time[flying], heights, 2)
    is_a_flight = np.std(heights - np.polyval(curve, time[flying])) < MAX_FLIGHT_ERROR_RINGS
    return bool(is_a_flight and 0.01 < 2 * curve[0] / GRAVITY_RINGS < SLOW_GRAVITY_SHARE)


def _goes_to_a_referee(play: Play, video: VideoScenes) -> bool:
    length = play.end - play.start
    people = video.record(
        "entities", Entities, video.samples(play, length, length + CAUGHT_SECONDS)
    )
    ball = people.ball[:, None]
    has_it = ((people.boxes[..., :2] <= ball) & (ball <= people.boxes[..., 2:])).all(
        -1
    ) & people.ball_seen[:, None]
    referees, players = (
        (has_it & (people.role == role)).any(1) for role in (Kind.REFEREE, Kind.PLAYER)
    )
    return bool(2 * (referees & ~players).sum() > max(len(people), CAUGHT_SECONDS * FPS))
