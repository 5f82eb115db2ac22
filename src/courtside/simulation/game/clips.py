"""Stretches of simulated games as the narrator meets real ones: a scene, and what happens in it."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from courtside.basketball.actions import SHOTS, Action
from courtside.basketball.commentary import comment
from courtside.basketball.court import RIM_HEIGHT
from courtside.basketball.events import Play
from courtside.cache.labels import JOINTS, NONE, PLAYERS, Kind
from courtside.cache.records import Entities
from courtside.perception.geometry import USUAL_BODY, centres, distance, sizes
from courtside.perception.pose.descriptors import first_in_possession
from courtside.perception.scene import Scene
from courtside.perception.tracking.possession import attacking_team, find_holders
from courtside.simulation.body import body_boxes
from courtside.simulation.camera import Camera, in_picture
from courtside.simulation.court import RIM_X, lift
from courtside.simulation.game import cameras
from courtside.simulation.game.ball_noise import covered, noisy_ball, noisy_rim
from courtside.simulation.game.director import FPS, Game, simulate_game
from courtside.simulation.game.people_noise import People, noisy_people

CLIPS_OF_A_GAME, SAMPLES = 6, 100
_GAME_SECONDS = 45
_TEAM_SIZES = {(5, 5): 0.86, (3, 3): 0.05, (2, 2): 0.02, (1, 1): 0.02, (2, 0): 0.02, (1, 0): 0.03}
_MIN_DRIBBLE_SECONDS = 0.9
_VAGUE_PROBABILITY = 0.12
"""That a sentence leaves out the kind of shot, and again that it leaves out the outcome."""


class Clip(NamedTuple):
    scene: Scene
    events: list[Play]
    """Their action and outcome are as vague as their sentence."""
    holder: np.ndarray
    """(T,): the slot of whoever truly has the ball."""


def simulate_clips(seed: Sequence[int]) -> Iterator[Clip]:
    """Camera shots from one game, each with a camera and mistakes of its nearest."""
    rng = np.random.default_rng(seed)
    teams = list(_TEAM_SIZES)[rng.choice(len(_TEAM_SIZES), p=list(_TEAM_SIZES.values()))]
    game = simulate_game(_GAME_SECONDS, rng, teams)
    shots = [shot.end for shot in game.actions if shot.action in SHOTS]
    for _ in range(CLIPS_OF_A_GAME):
        count = SAMPLES if rng.random() < 0.75 else int(rng.integers(25, SAMPLES))
        start: float = int(rng.integers(len(game.time) - count))
        if shots and rng.random() < 0.4:
            # People keep the clips in which somebody shoots.
            start = (rng.choice(shots) - game.time[0]) * FPS - count * rng.uniform(0.2, 1)
        first = int(np.clip(start, 0, len(game.time) - count))
        clip = _film(game, slice(first, first + count), rng)
        if rng.random() < 0.1:
            clip = _without_play(clip, rng)
        yield clip


def _film(game: Game, span: slice, rng: np.random.Generator) -> Clip:
    by_phone = rng.random() < (0.7 if game.side else 0.08)
    camera, aspect = (cameras.phone if by_phone else cameras.broadcast)(game, rng)
    camera = Camera(camera.position, camera.lens[span], camera.focal[span])
    points, scale = camera.project(game.bodies[span])
    depth = camera.focal[:, None] / scale[..., 0]
    boxes = body_boxes(points, scale, game.heights, aspect)
    in_view = game.present & (scale > 0).all(-1) & in_picture(centres(boxes))
    boxes *= in_view[..., None]
    height = np.median(sizes(boxes)[in_view][:, 1]) if in_view.any() else USUAL_BODY
    body, joints = np.array([height / aspect, height]), points[:, :, : len(JOINTS)]
    people = noisy_people(boxes, joints, depth, aspect, rng)

    baskets = lift(RIM_X * np.array([game.side] if game.side else [-1, 1]), RIM_HEIGHT)
    ball, ball_scale = camera.project(game.ball[span])
    rims, rim_scale = camera.project(baskets[None])
    ball[ball_scale <= 0], rims[rim_scale <= 0] = -1, -1
    hidden = covered(ball, camera.focal / ball_scale, boxes, depth)
    path = noisy_ball(ball, game.holder[span], hidden, people, body, rng)
    rim, rim_seen = noisy_rim(rims, body, rng)
    players = np.where(people.role == Kind.PLAYER, people.track, NONE)
    holder = find_holders(people.boxes, players, path, FPS, aspect)
    entities = Entities(
        boxes=people.boxes,
        score=1.0 * (people.role != Kind.EMPTY),
        track=people.track,
        role=people.role,
        team=people.team,
        ball=path.position,
        ball_seen=path.seen,
        ball_filled=path.filled,
        rim=rim,
        rim_seen=rim_seen,
        holder=holder,
        attacking=attacking_team(holder, people.team),
    )
    # What is in the middle of one picture, as the next one shows it.
    middle = camera.lens[1:] @ np.linalg.solve(camera.lens[:-1], np.array([0.5, 0.5, 1]))[..., None]
    pan = np.pad((middle[:, :2, 0] / middle[:, 2] - 0.5) * FPS, ((0, 1), (0, 0)), "edge")
    flow = np.gradient(joints, axis=0) * FPS - pan[:, None, None]
    flow = flow * rng.uniform(0.3, 1, (*flow.shape[:3], 1)) + body * rng.normal(0, 0.2, flow.shape)
    pan = pan * rng.normal(1, 0.04) + rng.normal(0, 0.004, pan.shape)
    scene = Scene(entities, *_descriptors(people, flow, entities, aspect), pan, aspect, FPS)
    return Clip(scene, _events(game, span, in_view, rng), game.holder[span])


def _descriptors(
    people: People, flow: np.ndarray, entities: Entities, aspect: float
) -> tuple[np.ndarray, np.ndarray]:
    """What `perception.descriptors` makes from a map and a flow field, made here from the truth."""
    detected = people.joints[..., 2:] > 0
    centre = (people.joints[..., :2] * detected).sum(2) / detected.sum(2).clip(1)
    posed = detected.sum((2, 3)) > 0
    away = np.where(posed, distance(centre, entities.ball[:, None], aspect), np.inf)
    nearest = np.arange(len(entities))[:, None], np.argsort(away, 1)[:, :PLAYERS]
    flag = np.where(people.team == first_in_possession(entities.attacking), 1, -1)
    joints = people.joints[nearest]
    values = np.empty((len(entities), PLAYERS, len(JOINTS), 10), np.float32)
    values[..., 0:2], values[..., 2:4] = joints[..., :2], centre[nearest][:, :, None]
    values[..., 4:6], values[..., 6:8] = flow[nearest], entities.ball[:, None, None]
    values[..., 8], values[..., 9] = joints[..., 2], flag[nearest][..., None]
    return values * detected[nearest], np.where(posed[nearest], nearest[1], NONE)


def _events(game: Game, span: slice, in_view: np.ndarray, rng: np.random.Generator) -> list[Play]:
    """An action counts if enough of it is in the clip, and its player is in the picture."""
    origin, seconds, events = game.time[span.start], len(in_view) / FPS, []
    for action, begins, ends, actor, outcome, detail in game.actions:
        start, end = max(begins - origin, 0), min(ends - origin, seconds)
        least = _MIN_DRIBBLE_SECONDS if action is Action.DRIBBLE else 0.6 * (ends - begins)
        if end - start < least or not in_view[int(start * FPS) : int(end * FPS), actor].any():
            continue
        if action in SHOTS and rng.random() < _VAGUE_PROBABILITY:
            action = Action.SHOT
        if rng.random() < _VAGUE_PROBABILITY:
            outcome = None
        sentence = comment(action, outcome, rng, detail)
        events.append(Play(start, end, sentence, action=action, outcome=outcome))
    return sorted(events, key=lambda event: event.start)


def _without_play(clip: Clip, rng: np.random.Generator) -> Clip:
    """From some sample on: a frozen picture, or a close-up or crowd with a stray ball.

    It begins with the clip, or at a cut that was missed.
    """
    scene, count = clip.scene, len(clip.scene)
    cut = int(rng.integers(count))
    cut = cut if rng.random() < 0.5 else 0
    later, entities = np.arange(count) >= cut, scene.entities
    if rng.random() < 0.3:
        source = np.where(later, rng.integers(count), np.arange(count))
        skeletons = scene.skeletons[source]
        skeletons[later, ..., 4:6] = 0
        pan = scene.camera * ~later[:, None]
        scene = Scene(entities[source], skeletons, scene.slot[source], pan, scene.aspect, FPS)
    else:
        kept = ~later[:, None] | (rng.random(entities.role.shape[1]) < rng.uniform(0, 0.3))
        zoom = np.where(later, rng.uniform(1, 4), 1)[:, None, None]
        middle = np.tile(centres(entities.boxes), 2)
        boxes = (middle + zoom * (entities.boxes - middle)).clip(0, 1) * kept[..., None]
        no_joints = np.zeros((*kept.shape, len(JOINTS), 3))
        nobody = People(boxes, entities.role * kept, entities.track, entities.team, no_joints)
        stray = rng.random(2) + rng.normal(0, 0.03, (count, 2)).cumsum(0)
        path = noisy_ball(stray, np.zeros(count, int), later, nobody, np.full(2, USUAL_BODY), rng)
        other = replace(
            entities, boxes=boxes, role=nobody.role, ball=path.position, ball_seen=path.seen,
            ball_filled=path.filled, rim_seen=entities.rim_seen & (rng.random() < 0.2),
            holder=np.full(count, NONE),
        )  # fmt: skip
        spliced = (
            np.concatenate([getattr(entities, f.name)[:cut], getattr(other, f.name)[cut:]])
            for f in fields(Entities)
        )
        posed = np.take_along_axis(kept, scene.slot, 1)
        scene = replace(
            scene,
            entities=Entities(*spliced),
            skeletons=scene.skeletons * posed[..., None, None],
            slot=np.where(posed, scene.slot, NONE),
        )
    events = [event for event in clip.events if event.middle < cut / FPS - 0.3]
    return Clip(scene, events, np.where(later, NONE, clip.holder))
