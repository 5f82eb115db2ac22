"""From each frame's detections to people, teams, the ball and the rim through one camera shot."""

import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Detections, Entities
from courtside.cache.timeline import hold
from courtside.perception.ball import find_ball
from courtside.perception.geometry import centres
from courtside.perception.kits import Teams
from courtside.perception.possession import attacking_team, find_holders
from courtside.perception.tracks import link_people
from courtside.settings.perception import TrackSettings

SLOTS = 16
"""Ten players, three referees and room for mistakes."""

FAINT = 0.42
"""A track whose mean score is lower is a spectator or a shadow."""

FLICKER, SURE = 0.25, 0.55
"""A track seen for fewer seconds than FLICKER needs a mean score of SURE."""


def follow_shot(
    detections: Detections,
    camera_affine: np.ndarray,
    teams: Teams,
    first_track: int,
    *,
    fps: float,
    aspect: float,
    settings: TrackSettings,
) -> Entities:
    links = link_people(detections, camera_affine, fps, aspect, settings.player_gap)
    track, role, team = _vote(detections, links, teams, fps)
    track[track != NONE] += first_track

    # The surest people fill the slots, in the order of their tracks.
    surest = np.argsort(np.where(track == NONE, 1, -detections.score), 1, kind="stable")[:, :SLOTS]
    rows = np.arange(len(track))[:, None]
    rank = np.where(track == NONE, np.inf, track)[rows, surest]
    chosen = rows, np.take_along_axis(surest, np.argsort(rank, 1, kind="stable"), 1)
    track, role, team = track[chosen], role[chosen], team[chosen]
    boxes = detections.boxes[chosen] * (track != NONE)[..., None]

    ball = find_ball(detections, camera_affine, fps, aspect, settings.ball_gap)
    holder = find_holders(boxes, np.where(role == Kind.PLAYER, track, NONE), ball, fps, aspect)
    rim_scores = detections.score * (detections.kind == Kind.RIM)
    rim_seen = rim_scores.any(1)
    rim = centres(detections.boxes[rows[:, 0], rim_scores.argmax(1)]) * rim_seen[:, None]
    return Entities(
        boxes=boxes,
        score=detections.score[chosen] * (track != NONE),
        track=track,
        role=role,
        team=team,
        ball=ball.position,
        ball_seen=ball.seen,
        ball_filled=ball.filled,
        rim=rim[hold(rim_seen)],
        rim_seen=rim_seen,
        holder=holder,
        attacking=attacking_team(holder, team),
    )


def _vote(
    detections: Detections, links: np.ndarray, teams: Teams, fps: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each box's track, role and team, with one role and one team for a whole track."""
    linked = links != NONE
    members, score = links[linked], detections.score[linked]
    count, weight = np.bincount(members), np.bincount(members, score)

    def majority(votes: np.ndarray) -> np.ndarray:
        return np.bincount(members, score * votes) > weight / 2

    kept = weight >= count * np.where(count / fps < FLICKER, SURE, FAINT)
    referee = majority(detections.kind[linked] == Kind.REFEREE)
    second = majority(teams.chance_of_second(detections.kit[linked]))

    track, role, team = np.full(links.shape, NONE), np.zeros_like(links), np.full(links.shape, NONE)
    track[linked] = np.where(kept, np.cumsum(kept) - 1, NONE)[members]
    role[linked] = (kept * np.where(referee, Kind.REFEREE, Kind.PLAYER))[members]
    team[linked] = np.where(kept & ~referee, second, NONE)[members]
    return track, role, team
