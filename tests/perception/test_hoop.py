"""Looking at the hoop: its crops, the shipped networks, and their training."""

import cv2
import numpy as np
import pytest
from footage import contents, encode, excerpt, plain, sampled, texture
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import center_of_mass

from courtside.cache import parts
from courtside.cache.labels import NONE, Kind
from courtside.cache.records import HoopEvents, Hoops
from courtside.cache.store import stack
from courtside.corpus.labelled_pictures import RING_ASPECT, LabelledPicture
from courtside.errors import CourtsideError
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.hoop import crops, watching
from courtside.perception.hoop.judge import STILL_ODDS, Judge
from courtside.perception.hoop.rim_finder import RimFinder
from courtside.perception.hoop.rim_network import RimNetwork
from courtside.perception.hoop.training import rim_collages
from courtside.perception.hoop.training.drawn_rims import draw_hoop
from courtside.perception.hoop.training.fit_judge import train_judge
from courtside.perception.hoop.training.fit_rims import train_rim_finder
from courtside.perception.hoop.training.real_hoops import RealHoop, read_hoop_clips
from courtside.perception.hoop.training.simulated_hoops import simulate_hoop
from courtside.runner.extraction import extract
from courtside.settings.section import Compute
from courtside.simulation.hoop import view
from courtside.stages.hoop import _judged, hoop
from courtside.stages.rims import find_rings
from courtside.video.looks import Chosen
from courtside.weights.catalog import SHIPPED, SHIPPED_HOOP_JUDGE, SHIPPED_RIM_FINDER

pytestmark = pytest.mark.usefixtures("warm")


def labelled(path, pixels):
    cv2.imwrite(path, pixels)
    return LabelledPicture(path, "", 1, np.array([[0.55, 0.28, 0.65, 0.32]]), np.array([Kind.RIM]))


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    return [labelled(folder / f"{n}.png", texture(n, 300, 300, 20) // 2 + 40) for n in range(3)]


def test_all_shipped_weights_fit_in_30_megabytes():
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*")) < 30e6


@given(st.floats(60, 240), st.floats(60, 140), st.floats(8, 90))
def test_a_ring_of_any_size_lands_in_the_crops_centre_at_the_crops_size(x, y, width):
    rows, columns = np.mgrid[:200, :300] + 0.5
    disc = (width / 2 + 0.5 - np.hypot(columns - x, rows - y)).clip(0, 1)
    crop = crops.cut(np.dstack([255 * disc] * 3).astype(np.uint8), np.array([x, y, width]))[..., 0]
    centre = np.array(center_of_mass(crop))[::-1] + 0.5 - crops.MARGIN
    assert centre == pytest.approx(crops.CENTRE, abs=0.15)
    assert 2 * np.sqrt(crop.sum() / 255 / np.pi) == pytest.approx(crops.RING_PIXELS, abs=0.3)


def test_steadying_takes_out_a_shake_and_leaves_the_ball_to_be_seen_moving():
    scene, shakes = texture(0, 120, 120), np.random.default_rng(0).integers(8, 14, (40, 2))
    frames = [cv2.circle(scene.copy(), (60, 30 + 2 * n), 4, (255,) * 3, -1) for n in range(40)]
    shaken = [frame[y : y + 96, x : x + 96] for frame, (x, y) in zip(frames, shakes, strict=True)]
    difference = np.abs(crops.with_motion(crops.steadied(shaken))[20, ..., 3:6] - 128.0).mean(-1)
    assert np.median(difference) < 6
    assert center_of_mass(difference > 50) == pytest.approx((43.5, 33.5), abs=2.5)


@pytest.mark.parametrize(("name", "fps"), [("a.mp4", 24), ("a.mp4", 60), ("a.h264", 25)])
def test_frames_between_the_samples_are_those_that_a_player_shows(tmp_path, name, fps):
    video = encode(tmp_path / name, [plain(2 * n) for n in range(2 * fps)], fps)
    times = np.arange(3, 24) / 30
    for start, source in ((0, sampled(video)), (1, excerpt(video, 1))):
        between, samples = source.share([source.view_at(times), source.view()])
        shown = [picture.mean() / 2 for picture in between]
        np.testing.assert_array_equal(list(samples), list(source.pictures()))
        assert shown == pytest.approx(np.floor((start + times + 0.008) * fps), abs=0.8)


def test_a_view_follows_its_hoop_from_slot_to_slot_and_ends_where_that_is_lost(tmp_path):
    picture = np.hstack([plain(50, 128, 144), plain(200, 128, 144)])
    source = sampled(encode(tmp_path / "a.mp4", [picture] * 120, 30))
    tracks = np.repeat([[0, 1], [1, 0], [0, NONE], [1, NONE]], 10, 0)
    rings = np.array([[0.25, 0.5, 0.04], [0.75, 0.5, 0.04]])[tracks]
    views = watching.Watch(source, Hoops(rings, tracks != NONE, tracks)).views()
    seen = [(view.first, len(view.crops), round(view.crops.mean(), -1)) for view in views]
    assert seen == [(0, 88, 50), (0, 58, 200), (90, 28, 200)]


def test_the_shipped_judge_tells_simulated_baskets_from_misses_and_from_nothing(pictures):
    clips = [simulate_hoop(pictures, np.random.default_rng([2**31, n])) for n in range(40)]
    judge = Judge(SHIPPED_HOOP_JUDGE)
    said = np.array([judge(clip.crops).max(0) > 0 for clip in clips])
    truth = [(clip.arrives is not None, clip.scores is not None) for clip in clips]
    assert ((said == truth).mean(0) > 0.8).all()


def test_fewer_baskets_are_lost_to_a_misplaced_ring_than_in_one_look(pictures, monkeypatch):
    clips = [simulate_hoop(pictures, np.random.default_rng([2**31, n])) for n in range(60)]
    judge, scores = Judge(SHIPPED_HOOP_JUDGE), np.array([c.scores is not None for c in clips])
    misplaced = [crops.moved(clip.crops, 4, -3, 0.8) for clip in clips]
    said = np.array([judge(view)[:, 1].max() > 0 for view in misplaced])
    monkeypatch.setattr("courtside.perception.hoop.judge.RING_ERRORS", ())
    at_first = np.array([judge(view)[:, 1].max() > 0 for view in misplaced])
    assert said[scores].sum() > at_first[scores].sum()
    assert said[~scores].sum() <= at_first[~scores].sum()


def test_the_judge_is_asked_only_round_a_change_and_says_the_same_there(pictures, monkeypatch):
    clips = (simulate_hoop(pictures, np.random.default_rng([2**31, n])) for n in range(60))
    clip = next(clip for clip in clips if clip.scores is not None)
    judge, view = Judge(SHIPPED_HOOP_JUDGE), np.pad(clip.crops, [(150, 150), *[(0, 0)] * 3], "edge")
    odds = judge(view)
    monkeypatch.setattr("courtside.perception.hoop.judge.has_changed", lambda c: c.any((1, 2, 3)))
    everywhere = judge(view)
    assert odds[150:-150] == pytest.approx(everywhere[150:-150], abs=0.01) and odds.max() > 0
    assert (odds[:100] == STILL_ODDS).all() and everywhere[:100].max() < -3


def test_a_faint_ball_is_a_change_and_grain_is_none():
    view = np.random.default_rng(0).normal(60, 5, (20, crops.SIDE, crops.SIDE, 3)).astype(np.uint8)
    cv2.circle(view[10], (30, 12), 4, (85, 70, 60), -1)
    assert np.flatnonzero(crops.has_changed(view)).tolist() == [10, 11]


@pytest.mark.parametrize(("width", "blur"), [(16, 0.5), (40, 0.8), (130, 3.5)])
def test_the_shipped_finder_finds_a_far_hoop_and_a_near_blurred_one(width, blur):
    finder, found = RimFinder(SHIPPED_RIM_FINDER, Compute()), 0
    for seed in range(8):
        pixels = texture(seed, 960, 544, 40) // 2 + 40
        ring = draw_hoop(pixels, np.array([500, 280]), width, np.random.default_rng(seed))
        seen = finder(cv2.GaussianBlur(pixels, (0, 0), blur))
        is_there = np.abs(seen.rings[0] * [960, 544, 960] - ring).max() < 0.25 * width
        found += is_there and seen.ring_score[0] > 0.4
    assert found >= 6


def test_a_still_cameras_rings_are_checked_in_each_look_and_sought_in_every_fourth():
    bare = texture(0, 480, 272, 40) // 2 + 40
    draw_hoop(with_hoop := bare.copy(), np.array([250, 140]), 40, np.random.default_rng(0))
    pictures = [bare] + [with_hoop] * 5 + [bare, with_hoop]
    looks = [None, *(Chosen(picture, repeats) for repeats, picture in enumerate(pictures))]
    rows = stack(find_rings(RimFinder(SHIPPED_RIM_FINDER, Compute()), looks))
    assert rows.looked.tolist() == [False] + [True] * 8
    assert np.flatnonzero(rows.ring_score[1:, 0] > 0.4).tolist() == [4, 5, 7]


@pytest.mark.parametrize("size", [(960, 540), (2, 2)])
def test_a_bare_picture_has_no_ring(size):
    assert not RimFinder(SHIPPED_RIM_FINDER, Compute())(plain(90, *size)).ring_score.any()


@pytest.mark.parametrize(("basket", "told"), [(6, [7, 6]), (-4, [8, -5])])
def test_a_basket_at_one_hoop_outweighs_the_balls_fall_past_another(basket, told):
    near, far = np.full((2, 120, 2), -8.0)
    near[50], far[60] = (7, basket), (8, -5)
    views = [watching.HoopView(0, odds) for odds in (near, far)]
    events = stack(_judged(views, np.arange(40) / 10, 10, lambda odds: odds))
    assert [events.arrival.max(), events.basket.max()] == told


def test_an_unsure_basket_at_one_hoop_leaves_a_miss_at_another_open():
    near, far = np.full((2, 120, 2), -8.0)
    near[50], far[60] = (7, 0.4), (8, -5)
    views = [watching.HoopView(0, odds) for odds in (near, far)]
    events = stack(_judged(views, np.arange(40) / 10, 10, lambda odds: odds))
    assert [events.arrival.max(), events.basket[events.arrival.argmax()]] == [8, 0]


def test_moving_a_crop_gives_what_a_misplaced_ring_would():
    picture = cv2.circle(plain(0, 200, 200), (110, 90), 6, (255,) * 3, -1)
    inner = np.s_[crops.MARGIN : -crops.MARGIN, crops.MARGIN : -crops.MARGIN]
    true, off = (crops.cut(picture, np.array(r))[inner] for r in ((100, 100, 20), (103, 98, 25)))
    [moved] = crops.moved(true[None], -3 * 16 / 25, 2 * 16 / 25, 20 / 25)
    assert center_of_mass(moved[..., 0]) == pytest.approx(center_of_mass(off[..., 0]), abs=0.3)


def test_a_real_basket_is_seen_and_a_stopped_job_ends_the_same(test_data, tmp_path, monkeypatch):
    video = test_data / "amateur/videos/gym_16.mp4"
    events = extract(video, tmp_path, caches=["hoop"])["hoop"].read(HoopEvents)
    assert events.basket.max() > 0
    assert events.basket.argmax() / 10 == pytest.approx(1.1, abs=0.4)

    monkeypatch.setattr(parts, "ROWS", 7)
    monkeypatch.setattr("courtside.cache.store.SAMPLES_IN_MEMORY", 1)
    inputs, output = (video, tmp_path / "frames.h5", tmp_path / "entities.h5"), tmp_path / "b.h5"
    with monkeypatch.context() as stop, pytest.raises(ZeroDivisionError):
        stop.setattr("courtside.progress.Progress.reach", lambda _, time: 1 / int(time < 1))
        hoop(*inputs, output)
    assert len(list(tmp_path.glob(".partial-b/*.h5"))) == 1
    hoop(*inputs, output)
    np.testing.assert_equal(contents(output), contents(tmp_path / "hoop.h5"))


def test_a_collages_labels_lie_on_its_rings(tmp_path, monkeypatch):
    monkeypatch.setattr(rim_collages, "DRAWN_SHARE", 0)
    marked = cv2.circle(plain(0, 300, 300), (180, 90), 15, (255,) * 3, -1)
    sampler = rim_collages.CollageSampler([labelled(tmp_path / "a.png", marked)])
    for seed in range(20):
        pixels, rings = sampler.sample(np.random.default_rng(seed))
        assert len(rings)
        assert np.median([pixels[int(y), int(x)].mean() for x, y, _ in rings]) > 100


@pytest.mark.parametrize("width", [14, 30, 60])
def test_a_drawn_hoop_is_labelled_as_a_box_round_its_ring_would_be(width, monkeypatch):
    monkeypatch.setattr(view, "_orange", lambda *_, **__: np.array([0, 230, 0]))
    monkeypatch.setattr(view.HoopView, "draw_board", lambda *_: None)
    errors = []
    for seed in range(20):
        pixels = plain(128, 200, 200)
        ring = draw_hoop(pixels, np.array([90, 110]), width, np.random.default_rng(seed))
        greener = pixels[..., 1].astype(int) - pixels[..., ::2].max(-1)
        left, top, across, _ = cv2.boundingRect(np.uint8(greener > 0.4 * greener.max()))
        # The line's own thickness adds a twelfth.
        errors.append(ring - [left + across / 2, top + RING_ASPECT / 2 * across, across * 12 / 13])
    assert (np.median(np.abs(errors), 0) < 0.1 * width).all()


@pytest.mark.parametrize("further", [True, False])
def test_a_rim_finder_that_goes_on_from_the_shipped_one_is_pruned_like_it(
    pictures, tmp_path, further
):
    train_rim_finder(pictures, tmp_path / "rims.safetensors", 1, "cpu", 0, further=further)
    shipped, trained = (
        RimNetwork(CourtWeights.read(folder / "rims.safetensors")) for folder in (SHIPPED, tmp_path)
    )
    assert trained.backbone.channels == (shipped.backbone.channels if further else [128, 256])
    assert not trained.head.heat.weight.equal(shipped.head.heat.weight)


def test_both_networks_train_into_files_that_run(pictures, tmp_path):
    train_rim_finder(pictures, tmp_path / "rims.safetensors", 1, "cpu", 0)
    real = [RealHoop(np.stack([texture(n, 64, 64) for n in range(20)]), True, False, "park")]
    train_judge(pictures, real, tmp_path / "hoop.safetensors", 1, "cpu", 0)
    assert {path.name for path in tmp_path.iterdir()} == {"rims.safetensors", "hoop.safetensors"}
    assert CourtWeights.read(tmp_path / "hoop.safetensors").training["judge"]["groups"] == ["park"]
    assert Judge(tmp_path / "hoop.safetensors")(real[0].crops).shape == (20, 2)
    assert RimFinder(tmp_path / "rims.safetensors", Compute(precision="fp32"))(plain(0)).looked
    with pytest.raises(CourtsideError, match=r"hoop\.safetensors.*`middle` does not fit"):
        RimFinder(tmp_path / "hoop.safetensors", Compute())


def test_a_training_clip_without_an_outcome_in_its_name_is_refused(tmp_path):
    encode(tmp_path / "shot.mp4", [plain(0)])
    with pytest.raises(CourtsideError, match=r"shot\.mp4: start its name with"):
        read_hoop_clips([tmp_path])
