"""The stages, with the real networks, on rendered plays whose truth is known."""

import h5py
import numpy as np
import pytest
from footage import encode, plain
from simulated_plays import CAMERAS, camera_errors, grade, matches

from courtside.cache.labels import NONE, Kind, MapClass
from courtside.cache.records import (
    CameraMotion,
    ClassMap,
    Clips,
    Descriptors,
    Detections,
    Entities,
    Frames,
    Poses,
    Regions,
)
from courtside.cache.store import Cache
from courtside.perception.geometry import centres, distance
from courtside.perception.interfaces import Boxes
from courtside.runner import extraction
from courtside.settings.perception import FlowSettings, SegmentSettings
from courtside.simulation.plays import SteadyCamera, simulate_play
from courtside.simulation.render import decoy_places, render, render_classes
from courtside.stages.decode import decode
from courtside.stages.flow import flow
from courtside.stages.segment import segment

pytestmark = pytest.mark.usefixtures("warm")
ASPECT = 16 / 9


def extract(video, *caches):
    return extraction.extract(video, video.parent, caches=caches)


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    play = simulate_play(3, fps=10)
    pictures = render(play, decoys=True)
    return play, extract(encode(tmp_path_factory.mktemp("play") / "a.mp4", pictures, 10))


def test_players_are_found_with_their_joints(filmed):
    play, caches = filmed
    entities, joints = caches["entities"].read(Entities), caches["poses"].read(Poses).joints
    sample, who, slot = matches(play, entities)
    assert len(sample) > 0.85 * play.in_view.sum()
    detected = joints[sample, slot]
    error = distance(detected[..., :2], play.joints[sample, who], ASPECT)[detected[..., 2] > 0.2]
    assert len(error) > 0.5 * detected[..., 0].size
    assert np.median(error) * 540 < 7


def test_teams_are_right_and_no_still_decoy_becomes_the_ball(filmed):
    play, caches = filmed
    maps = caches["detections"].read(ClassMap).class_map
    counts = grade(play, caches["entities"].read(Entities), maps)
    assert counts["players_in_the_right_team"] >= 0.97 * counts["players_found"]
    assert counts["players_grouped_rightly_by_the_map"] >= 0.9 * counts["players_found"]
    # Over twelve filmed plays it is 73%, and one play has too few samples to ask for more.
    assert counts["attacking_right"] >= 0.65 * counts["samples_with_a_holder"]
    assert counts["decoy_taken"] == 0
    detected = caches["detections"].read(Detections)
    decoys = np.array([decoy_places(play, frame) for frame in range(len(detected))])
    at_a_decoy = distance(centres(detected.boxes)[:, :, None], decoys[:, None], ASPECT) < 0.02
    assert (at_a_decoy.any(2) & (detected.kind == Kind.BALL) & (detected.score > 0.5)).any(
        1
    ).mean() > 0.8


def test_the_map_follows_the_players_outlines(filmed):
    play, caches = filmed
    detected = caches["detections"].read(ClassMap).class_map[20].argmax(-1) != MapClass.BACKGROUND
    true = render_classes(play, 20, 128 * 8, 72 * 8)[4::8, 4::8] != MapClass.BACKGROUND
    assert detected[true].mean() > 0.9
    assert true[detected].mean() > 0.4


@pytest.mark.parametrize("has_map", [False, True])
def test_a_backends_map_gets_the_videos_order_of_teams_or_else_one_is_painted(
    tmp_path, monkeypatch, has_map
):
    picture = plain(120, 128, 64)
    picture[16:48, 16:32], picture[16:48, 80:96] = 250, 10
    boxes = np.array([[16, 16, 32, 48], [80, 16, 96, 48]]) / [128, 64, 128, 64]

    class Backend:
        batch_size = 2

        def detect(self, pictures, _changes):
            return [self.boxes(swapped) for swapped in range(len(pictures))]

        def boxes(self, swapped):
            # Only the upper halves, which tells this map from a painted one.
            classes = np.zeros((8, 16), int)
            classes[2:4, 2:4], classes[2:4, 10:12] = 1 + swapped, 2 - swapped
            probability = np.eye(4, dtype=np.float32)[classes] if has_map else None
            return Boxes(boxes, np.full(2, Kind.PLAYER), np.full(2, 0.9), probability)

    monkeypatch.setattr("courtside.stages.segment.load_detector", lambda *_: Backend())
    video = encode(tmp_path / "a.mp4", [picture] * 3, 10)
    decode(video, tmp_path / "frames.h5")
    segment(video, tmp_path / "frames.h5", tmp_path / "detections.h5", SegmentSettings(interval=0))
    classes = Cache(tmp_path / "detections.h5").read(ClassMap).class_map.argmax(-1)
    assert classes[:, 24, [24, 56, 88]].tolist() == [[1, 0, 2]] * 3
    assert classes[:, 42, [24, 88]].tolist() == [[0, 0] if has_map else [1, 2]] * 3


def test_the_ball_its_holder_and_the_rim_are_found(filmed):
    play, caches = filmed
    entities = caches["entities"].read(Entities)
    assert (distance(entities.ball, play.ball, ASPECT) < play.ball_diameter * ASPECT).mean() > 0.75
    assert (distance(entities.rim, play.rim, ASPECT) < 0.03).mean() > 0.9
    sample, who, slot = matches(play, entities)
    holding = who == play.holder[sample]
    assert (entities.holder[sample] == slot)[holding].mean() > 0.6


def test_descriptors_and_regions_point_at_players(filmed):
    _, caches = filmed
    role = caches["entities"].read(Entities).role
    described, pooled = caches["descriptors"].read(Descriptors), caches["regions"].read(Regions)
    assert described.skeletons.shape[1:] == (10, 17, 10)
    assert pooled.regions.shape[1:] == (55, 256)
    for slot in (described.slot, pooled.slot):
        assert (slot != NONE).sum(1).mean() > 7
        assert (np.take_along_axis(role, slot, 1)[slot != NONE] == Kind.PLAYER).all()


@pytest.mark.parametrize(("fps", "zoom"), [(10, 1.0), (24, 1.08)])
def test_a_standing_player_has_no_flow_while_the_camera_pans(tmp_path, fps, zoom):
    play = simulate_play(1, fps=fps, camera=SteadyCamera(pan=0.15, zoom=zoom), standing=True)
    video = encode(tmp_path / "a.mp4", render(play, frames=range(fps // 2)), fps)
    caches = extract(video, "descriptors")
    skeletons = caches["descriptors"].read(Descriptors).skeletons
    joints = skeletons[skeletons[..., 8] > 0]
    assert len(joints) > 300
    assert np.percentile(np.linalg.norm(joints[:, 4:6], axis=1), 90) < 0.1 * 0.15

    affine = caches["flow"].read(CameraMotion).camera_affine
    points = np.array([[0.5, 0.5], [0.25, 0.6]])
    true = (play.camera.follow(points, 0, 1) - points) * fps
    np.testing.assert_allclose(np.c_[points, [1, 1]] @ affine[0].T, true, atol=0.05 * 0.15)

    paths = [caches[name].path for name in ("frames", "detections", "flow")]
    flow(video, *paths, FlowSettings(camera="mean"))
    mean = caches["flow"].read(CameraMotion)
    assert not mean.camera_affine[..., :2].any()
    np.testing.assert_allclose(mean.camera[:, 0], -0.15, rtol=0.15)


@pytest.mark.parametrize("cache", ["camera", "flow"])
def test_a_slow_pan_and_zoom_behind_a_play_is_measured_within_5_percent(tmp_path, cache):
    play = simulate_play(105, fps=10, camera=CAMERAS[1])
    video = encode(tmp_path / "a.mp4", render(play, frames=range(20)), 10)
    motion = extract(video, cache)[cache].read(CameraMotion)
    assert camera_errors(play, motion.camera_affine).max() < 0.05


@pytest.mark.parametrize("cache", ["camera", "flow"])
def test_motion_is_per_second_where_the_frame_rate_varies(tmp_path, cache):
    play = simulate_play(1, fps=30, camera=SteadyCamera(pan=0.15), standing=True)
    kept = np.array([0, 1, 2, 3, 4, 5, 6, 11, 16, 18, 20])
    pictures = render(play, 640, 360, frames=kept.tolist())
    caches = extract(encode(tmp_path / "a.mkv", pictures, 30, times=kept / 30 + 7.5), cache)
    np.testing.assert_allclose(caches[cache].read(CameraMotion).camera[:, 0], -0.15, rtol=0.1)


def test_nothing_moves_or_is_followed_across_a_cut(tmp_path):
    plays = [simulate_play(seed, fps=10, camera=SteadyCamera(), standing=True) for seed in (1, 2)]
    pictures = [picture for play in plays for picture in render(play, frames=range(5))]
    caches = extract(encode(tmp_path / "a.mp4", pictures, 10), "descriptors")
    assert caches["frames"].read(Frames).shot.tolist() == [0] * 5 + [1] * 5
    for name in ("camera", "flow"):
        assert np.abs(caches[name].read(CameraMotion).camera).max() < 0.005
    assert np.abs(caches["descriptors"].read(Descriptors).skeletons[..., 4:6]).max() < 0.02
    entities = caches["entities"].read(Entities)
    assert set(entities.track[:5].flat) & set(entities.track[5:].flat) == {NONE}
    assert not entities.ball_filled.any()


@pytest.mark.parametrize(("frames", "size"), [(1, (64, 48)), (2, (48, 64)), (7, (16, 16))])
def test_a_moment_of_nothing_gives_valid_empty_caches(tmp_path, frames, size):
    caches = extract(encode(tmp_path / "a.mp4", [plain(120, *size)] * frames))
    for cache in caches.values():
        with h5py.File(cache.path) as file:
            assert all(
                len(d) == len(cache.time) > 0 and np.isfinite(d).all() for d in file.values()
            )
    entities = caches["entities"].read(Entities)
    assert not (entities.role.any() or entities.ball_seen.any() or entities.rim_seen.any())
    assert not caches["descriptors"].read(Descriptors).skeletons.any()
    assert not caches["regions"].read(Regions).regions.any()


def test_players_who_appear_at_one_second_do_so_in_every_cache(tmp_path):
    [court] = render(simulate_play(1), frames=[0])
    pictures = [np.zeros_like(court)] * 30 + [court] * 12
    caches = extract(encode(tmp_path / "a.mp4", pictures, 30000 / 1001))
    clip = caches["clips"].read(Clips).features.astype(float)[:, :512]
    shown = {
        "frames": caches["frames"].read(Frames).shot > 0,
        "entities": caches["entities"].read(Entities).role.any(1),
        "poses": caches["poses"].read(Poses).joints.any((1, 2, 3)),
        "descriptors": caches["descriptors"].read(Descriptors).skeletons.any((1, 2, 3)),
        "regions": caches["regions"].read(Regions).present.any(1),
        "clips": np.abs(clip - clip[0]).sum(1) > np.abs(clip - clip[-1]).sum(1),
    }
    for name, present in shown.items():
        assert caches[name].time[present.argmax()] == pytest.approx(1.0, abs=0.1), name
