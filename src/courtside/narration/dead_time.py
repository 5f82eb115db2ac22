"""What the picture shows to be no part of the game: replays, and balls handed to a referee."""

from collections.abc import Sequence

from courtside.basketball.actions import Action
from courtside.basketball.events import Play
from courtside.cache.labels import Kind
from courtside.cache.records import Entities
from courtside.narration.predict import Narrated
from courtside.narration.replays import find_replays
from courtside.narration.scenes import VideoScenes
from courtside.narration.settings import FPS

CAUGHT_SECONDS = 0.8


def live_plays(narrated: Sequence[Narrated], video: VideoScenes) -> list[Narrated]:
    replays = find_replays([each.play for each in narrated if each.play.is_shot], video)
    return [
        each
        for each in narrated
        if video.camera_shot_at(each.play.middle).start not in replays
        and not (each.play.action is Action.PASS and _goes_to_a_referee(each.play, video))
    ]


def _goes_to_a_referee(play: Play, video: VideoScenes) -> bool:
    length = play.end - play.start
    people = video.record(
        "entities", Entities, video.samples(play, length, length + CAUGHT_SECONDS)
    )
    ball = people.ball[:, None]
    is_inside = (people.boxes[..., :2] <= ball) & (ball <= people.boxes[..., 2:])
    has_it = is_inside.all(-1) & people.ball_seen[:, None]
    referees, players = (
        (has_it & (people.role == role)).any(1) for role in (Kind.REFEREE, Kind.PLAYER)
    )
    return bool(2 * (referees & ~players).sum() > max(len(people), CAUGHT_SECONDS * FPS))
