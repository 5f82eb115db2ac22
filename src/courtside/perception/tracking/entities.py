"""From each frame's detections to people, teams, the ball and the rim through one camera shot."""

import numpy as np

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Detections, Entities, Hoops, RimCandidates
from courtside.cache.timeline import hold
from courtside.perception.ball.path import find_ball
from courtside.perception.motion.camera import pan_so_far
from courtside.perception.tracking.kits import Teams
from courtside.perception.tracking.possession import attacking_team, find_holders
from courtside.perception.tracking.rim import find_hoops, given_hoop
from courtside.perception.tracking.roles import assign_roles, without_bystanders
from courtside.perception.tracking.swaps import cut_at_swaps
from courtside.perception.tracking.tracks import link_people
from courtside.settings.perception import TrackSettings

SLOTS = 16
"""Ten players, three referees and room for mistakes."""


def follow_camera_shot(
    detections: Detections,
    camera_affine: np.ndarray,
    teams: Teams,
    first_track: int,
    *,
    fps: float,
    aspect: float,
    settings: TrackSettings,
    shown: np.ndarray | None = None,
    rims: RimCandidates | None = None,
    outside: np.ndarray | None = None,
) -> tuple[Entities, Hoops]:
    """`shown` is when each sample's frame appeared, if not exactly on the sample."""
    time = np.arange(len(detections)) / fps
    pan = pan_so_far(camera_affine, time)
    links = link_people(detections, camera_affine, teams, fps, aspect, settings.player_gap)
    if teams.are_worn(detections):
        links = cut_at_swaps(detections, links, teams, fps)
    outside = np.full(links.shape, np.nan) if outside is None else outside
    links = without_bystanders(links, outside)
    track, role, team = assign_roles(detections, links, outside == 0, pan, teams, aspect)
    track[track != NONE] += first_track

    # The surest people fill the slots, in the order of their tracks.
    surest = np.argsort(np.where(track == NONE, 1, -detections.score), 1, kind="stable")[:, :SLOTS]
    rows = np.arange(len(track))[:, None]
    rank = np.where(track == NONE, np.inf, track)[rows, surest]
    chosen = rows, np.take_along_axis(surest, np.argsort(rank, 1, kind="stable"), 1)
    track, role, team = track[chosen], role[chosen], team[chosen]
    boxes = detections.boxes[chosen] * (track != NONE)[..., None]

    # A frame that stays on screen for several samples is evidence only once.
    exact, first, frame = np.unique(
        time if shown is None else shown, return_index=True, return_inverse=True
    )
    path = find_ball(detections[first], exact, camera_affine[first], aspect, settings.ball_gap)
    ball = path[frame]
    holder = find_holders(boxes, np.where(role == Kind.PLAYER, track, NONE), ball, fps, aspect)
    if settings.rim:
        hoops = given_hoop(settings.rim, detections, rims, aspect)
    else:
        hoops = find_hoops(detections, rims, ball, camera_affine, fps, aspect)
    rim_seen = hoops.hoop_track[:, 0] != NONE
    entities = Entities(
        boxes=boxes,
        score=detections.score[chosen] * (track != NONE),
        track=track,
        role=role,
        team=team,
        ball=ball.position,
        ball_seen=ball.seen,
        ball_filled=ball.filled,
        rim=hoops.hoop_ring[hold(rim_seen), 0, :2],
        rim_seen=rim_seen,
        holder=holder,
        attacking=attacking_team(holder, team),
    )
    return entities, hoops
