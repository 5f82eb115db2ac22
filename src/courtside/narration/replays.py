"""Replays that the picture alone gives away."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from courtside.basketball.court import GRAVITY, RING_WIDTH
from courtside.basketball.events import Play
from courtside.cache.labels import Kind
from courtside.cache.records import Entities
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import FPS
from courtside.narration.shirts import kits_of
from courtside.narration.shot_range import flight_of
from courtside.perception.geometry import centres, distance, sizes
from courtside.perception.motion.camera import pan_so_far
from courtside.perception.tracking.kits import colour_distance

REPLAY_SECONDS = 45.0
"""A replay follows its shot within this."""
MIN_PLAYERS, SAME_PLACE_HEIGHTS, MOVED_HEIGHTS, MIN_SAME_SHARE = 3, 0.05, 0.3, 0.5
GRAVITY_RINGS, SLOW_GRAVITY_SHARE = GRAVITY / RING_WIDTH, 0.22
"""In widths of the ring. Half speed makes it a quarter, and a ball nearer the camera more."""
MIN_FLIGHT_SAMPLES, MAX_FLIGHT_ERROR_RINGS = 10, 0.15
MAX_RING_WIDTH = 0.25
"""Of the picture's. Beside so near a ring, the ball's own distance decides how it seems to fall."""
MAX_VIEW_SECONDS, SAME_FLIGHT_SECONDS, SAME_KIT_DISTANCE = 8.0, 0.12, 18.0
FIXED_RINGS = 0.4
"""How far a ring may seem to move before a camera that stands still."""


class _View(NamedTuple):
    """A shot, as a fixed camera saw it."""

    ring: np.ndarray
    flight: float
    players: float
    kit: np.ndarray


def find_replays(shots: Sequence[Play], video: VideoScenes) -> set[int]:
    """The first samples of the camera shots that show a shot again."""
    replays, live = set[int](), list[Play]()
    counts = Counter(video.camera_shot_at(shot.middle).start for shot in shots)

    def is_alone(shot: Play) -> bool:
        within = video.camera_shot_at(shot.middle)
        return counts[within.start] == 1 and within.stop - within.start <= MAX_VIEW_SECONDS * FPS

    for shot in shots:
        within = video.camera_shot_at(shot.middle)
        earlier = [
            other
            for other in live[-3:]
            if other.end * FPS <= within.start + 1 and shot.start - other.end < REPLAY_SECONDS
        ]
        # A brief view without the hoop is a replay if the view after it is one.
        glimpses = list(takewhile(lambda o: is_alone(o) and not o.outcome, earlier[:0:-1]))
        if earlier and (_is_slow(shot, video) or any(_repeats(shot, o, video) for o in earlier)):
            replays.add(within.start)
        elif earlier and is_alone(shot) and _is_another_view(shot, earlier[~len(glimpses)], video):
            replays.update(video.camera_shot_at(view.middle).start for view in (shot, *glimpses))
        else:
            live.append(shot)
    return replays


def _is_another_view(shot: Play, earlier: Play, video: VideoScenes) -> bool:
    """The camera stands elsewhere, and all that would look the same from anywhere does."""
    now, then = _view(shot, video), _view(earlier, video)
    return bool(
        now
        and then
        and not _is_one_place(now.ring, then.ring, video.header.aspect)
        and len({shot.outcome, earlier.outcome} - {None}) < 2
        and now.players == then.players
        and abs(now.flight - then.flight) <= SAME_FLIGHT_SECONDS
        and colour_distance(now.kit, then.kit) <= SAME_KIT_DISTANCE
    )


def _view(shot: Play, video: VideoScenes) -> _View | None:
    if not (flight := flight_of(shot, video)):
        return None
    samples = video.samples(shot, 0, shot.end - shot.start)
    people = video.record("entities", Entities, samples)
    rings, is_shooter = video.hoop(samples)[0].hoop_ring[:, 0], people.track == shot.track
    if not (is_shooter.any() and people.rim_seen.all()):
        return None
    if not _is_one_place(rings, ring := np.median(rings, 0), video.header.aspect):
        return None
    kit = np.median(kits_of(people, video, samples)[is_shooter], 0)
    return _View(ring, flight, np.median((people.role == Kind.PLAYER).sum(1)), kit)


def _is_one_place(rings: np.ndarray, ring: np.ndarray, aspect: float) -> bool:
    return bool(distance(rings[..., :2], ring[:2], aspect).max() < FIXED_RINGS * ring[2] * aspect)


def _repeats(shot: Play, earlier: Play, video: VideoScenes) -> bool:
    """Whether its players stand as they did, in pictures in which they do not merely stand."""
    now, then = (
        video.record("entities", Entities, video.samples(p, 0, p.end - p.start))
        for p in (shot, earlier)
    )
    errors = np.array([_apart(now[n], then, video.header.aspect) for n in range(len(now))])
    same = errors.min(1) < SAME_PLACE_HEIGHTS
    return bool(same.mean() >= MIN_SAME_SHARE and np.median(errors[same].max(1)) > MOVED_HEIGHTS)


def _apart(sample: Entities, others: Entities, aspect: float) -> np.ndarray:
    """For each of the others, the usual distance from the sample's players to its, in heights."""
    boxes, playing = sample.boxes[sample.role == Kind.PLAYER], others.role == Kind.PLAYER
    if len(boxes) < MIN_PLAYERS:
        return np.ones(len(others))
    apart = distance(centres(boxes)[:, None, None], centres(others.boxes), aspect)
    nearest = np.where(playing, apart, np.inf).min(-1) / sizes(boxes)[:, 1:]
    return np.where(playing.sum(1) < MIN_PLAYERS, 1, np.median(nearest, 0))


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
