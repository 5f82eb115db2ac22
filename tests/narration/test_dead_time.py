"""Replays and balls for the referee, in simulated caches."""

from dataclasses import replace

import numpy as np
import pytest
from simulated_caches import clips, watch_hoop, write_video

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.events import Play
from courtside.cache.labels import Kind
from courtside.cache.records import HoopEvents
from courtside.narration.dead_time import live_plays
from courtside.narration.predict import Narrated
from courtside.narration.scenes import VideoScenes


@pytest.fixture(scope="module")
def shooting():
    return [
        clip
        for clip in clips(20)
        if sum(event.action.family is Action.SHOT for event in clip.events) == 1
    ]


def kept(folder, scenes, family):
    """How many of the true plays of this family are live."""
    truth = [Narrated(event, {}, {}, None, None) for event in write_video(folder, scenes).events]
    return sum(each.play.family is family for each in live_plays(truth, VideoScenes(folder)))


def test_a_shot_that_is_shown_again_is_told_once_and_other_shots_stay(shooting, tmp_path):
    assert len(shooting) > 4
    assert kept(tmp_path / "all", shooting, Action.SHOT) == len(shooting)
    assert kept(tmp_path / "again", [shooting[0], shooting[1], shooting[1]], Action.SHOT) == 2


@pytest.mark.parametrize(("speed", "shots"), [(1, 2), (0.4, 1)])
def test_a_ball_that_falls_slowly_shows_a_replay(shooting, tmp_path, monkeypatch, speed, shots):
    clip = shooting[1]
    time, entities = np.arange(len(clip.scene)) / 10 - 1.5, clip.scene.entities
    ring = 0.03
    fall = 0.5 * 9.81 * (speed * time) ** 2 / 0.45 * ring * clip.scene.aspect
    ball, seen = np.column_stack([0.5 + 0 * time, 0.02 + fall]), fall < 0.5
    flying = replace(entities, ball=ball, ball_seen=seen, rim=0 * ball + 0.6, rim_seen=seen | True)
    scene = replace(clip.scene, entities=flying, camera=0 * clip.scene.camera)
    hoop = VideoScenes.hoop

    def with_rings(video, samples):
        hoops, events = hoop(video, samples)
        return replace(hoops, hoop_ring=0 * hoops.hoop_ring + ring), events

    monkeypatch.setattr(VideoScenes, "hoop", with_rings)
    replay = clip._replace(scene=scene, events=[Play(0.3, 2.7, "", action=Action.SHOT)])
    assert kept(tmp_path, [shooting[0], replay], Action.SHOT) == shots


def lone_shot(clip, rim_x, release=10, team=0, pan=0.0):
    """One player, whose ball leaves the hands at this sample."""
    entities, samples = clip.scene.entities[:40], np.arange(40)
    boxes, track, seen = 0 * entities.boxes, 0 * entities.track - 1, np.ones(40, bool)
    boxes[:, 0], track[:, 0] = [0.2, 0.5, 0.25, 0.8], 0
    entities = replace(
        entities,
        boxes=boxes,
        track=track,
        role=(track == 0) * Kind.PLAYER,
        team=0 * track + team,
        ball=np.column_stack([np.full(40, 0.22), 0.485 + 0.015 * (release - samples)]),
        ball_seen=seen,
        rim=np.column_stack([rim_x + pan * samples, np.full(40, 0.6)]),
        rim_seen=seen,
    )
    scene = clip.scene
    scene = replace(scene, skeletons=scene.skeletons[:40], slot=scene.slot[:40], entities=entities)
    return clip._replace(scene=replace(scene, camera=np.zeros((40, 2))), events=[])


@pytest.mark.parametrize(
    ("second", "outcome", "shots"),
    [
        ({"rim_x": 0.7}, Outcome.MADE, 1),
        ({"rim_x": 0.7}, None, 1),
        ({"rim_x": 0.7}, Outcome.MISSED, 2),
        ({"rim_x": 0.5}, Outcome.MADE, 2),
        ({"rim_x": 0.7, "release": 13}, Outcome.MADE, 2),
        ({"rim_x": 0.7, "team": 1}, Outcome.MADE, 2),
        ({"rim_x": 0.7, "pan": 0.004}, Outcome.MADE, 2),
    ],
)
def test_only_the_same_shot_from_another_fixed_camera_is_a_replay(
    shooting, tmp_path, second, outcome, shots
):
    clip = max(shooting, key=lambda clip: len(clip.scene))
    write_video(tmp_path, [lone_shot(clip, 0.5), lone_shot(clip, **second)])
    odds = np.where(np.arange(80) % 40 == 21, 8, -9)
    watch_hoop(tmp_path, HoopEvents(np.ones(80, bool), odds, odds), 0.9)
    plays = [
        Narrated(Play(t, t + 2, "", action=Action.SHOT, outcome=fact, track=0), {}, {}, None, None)
        for t, fact in ((0.5, Outcome.MADE), (4.5, outcome))
    ]
    assert live_plays(plays, VideoScenes(tmp_path)) == plays[:shots]


@pytest.mark.parametrize(
    ("between", "last_rim_x", "shots"), [(None, 0.7, 1), (None, 0.5, 3), (Outcome.MISSED, 0.7, 3)]
)
def test_a_glimpse_between_a_shot_and_its_replay_is_a_replay(
    shooting, tmp_path, between, last_rim_x, shots
):
    clip = max(shooting, key=lambda clip: len(clip.scene))
    glimpse = lone_shot(clip, 0.3, pan=0.004)
    write_video(tmp_path, [lone_shot(clip, 0.5), glimpse, lone_shot(clip, last_rim_x)])
    odds = np.where(np.arange(120) % 40 == 21, 8, -9)
    watch_hoop(tmp_path, HoopEvents(np.ones(120, bool), odds, odds), 0.9)
    plays = [
        Narrated(Play(t, t + 2, "", action=Action.SHOT, outcome=fact, track=0), {}, {}, None, None)
        for t, fact in ((0.5, Outcome.MADE), (4.5, between), (8.5, Outcome.MADE))
    ]
    assert live_plays(plays, VideoScenes(tmp_path)) == plays[:shots]


@pytest.mark.parametrize(("role", "passes"), [(Kind.PLAYER, 1), (Kind.REFEREE, 0)])
def test_a_ball_that_goes_to_a_referee_is_no_pass(shooting, tmp_path, role, passes):
    clip, entities = shooting[0], shooting[0].scene.entities
    boxes, roles = 0 * entities.boxes, 0 * entities.role
    boxes[:, 0], roles[:, 0] = [0.4, 0.4, 0.6, 0.8], role
    held = replace(
        entities,
        boxes=boxes,
        role=roles,
        ball=0 * entities.ball + 0.5,
        ball_seen=entities.ball_seen | True,
    )
    scene = clip._replace(
        scene=replace(clip.scene, entities=held), events=[Play(1, 2, "", action=Action.PASS)]
    )
    assert kept(tmp_path, [scene], Action.PASS) == passes
