"""A view of the whole hall, in which players are half as tall as in a broadcast."""

import numpy as np
import pytest
from footage import encode, plain, sampled

from courtside.cache.labels import Kind, MapClass
from courtside.cache.records import ClassMap, Detections
from courtside.perception.detector.boxes import joined, match
from courtside.perception.detector.distance import area_between, distant_band
from courtside.perception.interfaces import NO_BOXES, Boxes
from courtside.runner.extraction import extract
from courtside.settings.section import Compute
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.stages import segment as stage
from courtside.stages.framing import is_distant
from courtside.video.glances import glances

pytestmark = pytest.mark.usefixtures("warm")
SCALE, CORNER = 0.4, np.array([0.5, 0.55])


def people(*boxes):
    return Boxes(np.array(boxes), np.full(len(boxes), Kind.PLAYER), np.full(len(boxes), 0.9))


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    """The same play, near and in a corner of a grey hall."""
    folder = tmp_path_factory.mktemp("distance")
    near = list(render(simulate_play(3, fps=10), 512, 288, frames=range(5)))
    far = [np.pad(p, ((396, 36), (640, 128), (0, 0)), constant_values=110) for p in near]
    return encode(folder / "near.mp4", near, 10), encode(folder / "far.mp4", far, 10)


def test_the_band_holds_distant_people_with_room_to_move_and_there_is_none_for_others():
    band = distant_band(people((0.1, 0.4, 0.12, 0.5), (0.5, 0.5, 0.52, 0.6)), 16 / 9)
    assert band == pytest.approx((0, 0.28, 1, 0.68))
    assert distant_band(people((0.1, 0.4, 0.15, 0.65)), 16 / 9) is None
    assert distant_band(NO_BOXES, 16 / 9) is None


def test_between_two_looks_people_are_sought_round_their_places_in_both_and_round_the_rim():
    before, after = people((0.3, 0.4, 0.32, 0.5)), people((0.5, 0.5, 0.52, 0.6))
    assert area_between([before, after], 2) == pytest.approx((0.225, 0.33, 0.595, 0.65))
    rim = Boxes(np.array([[0.1, 0.3, 0.11, 0.31]]), np.array([Kind.RIM]), np.array([0.6]))
    assert area_between([joined(before, rim), after], 2)[:2] == pytest.approx((0.025, 0.23))
    assert area_between([rim], 2) is area_between([], 2) is None


def test_only_the_far_view_is_distant(videos, tmp_path):
    empty = encode(tmp_path / "empty.mp4", [plain(110)] * 3)
    assert [is_distant(sampled(v), Compute()) for v in (*videos, empty)] == [False, True, False]


@pytest.mark.parametrize("far_part_is_a_break", [False, True])
def test_a_break_has_no_say_in_whether_a_video_is_distant(videos, tmp_path, far_part_is_a_break):
    near, far = (next(sampled(video).pictures()) for video in videos)
    video = sampled(encode(tmp_path / "a.mp4", [near] * 4 + [far] * 8, 1, options={"g": "1"}))
    video.is_break = far_part_is_a_break & (video.time >= 4)
    assert is_distant(video, Compute()) != far_part_is_a_break


@pytest.mark.parametrize("sample", [0, 3], ids=["in a survey", "between two"])
def test_distant_players_are_found_where_a_near_view_has_them(
    videos, tmp_path, monkeypatch, sample
):
    def detect(video, name):
        cache = extract(video, tmp_path / name, caches=["detections"])["detections"]
        key = cache.read(Detections)[sample]
        return key.boxes[key.kind == Kind.PLAYER], cache.read(ClassMap).class_map[sample]

    (near, _), (far, class_map) = map(detect, videos, ("near", "far"))
    monkeypatch.setattr(stage, "is_distant", lambda *_: False)
    coarse, _ = detect(videos[1], "coarse")
    truth = near * SCALE + np.tile(CORNER, 2)
    closely, coarsely = (match(truth, boxes, 0.6).shape[1] for boxes in (far, coarse))
    assert closely >= 0.8 * len(truth) and coarsely <= closely - 3
    cells = np.argwhere(class_map[..., MapClass.BACKGROUND] < 128)
    middle = (np.median(cells, 0) / class_map.shape[:2])[::-1]
    assert (truth[:, :2].min(0) < middle).all() and (middle < truth[:, 2:].max(0)).all()


def test_a_job_that_goes_on_between_two_surveys_finds_the_same(videos, tmp_path):
    frames = extract(videos[1], tmp_path, caches=["frames"])["frames"].path
    work = stage.segment.plan(videos[1], frames, tmp_path / "detections.h5")

    def boxes(first):
        [pictures] = work.source.share([work.view(first)])
        return [detections.boxes for detections, _ in work.rows(pictures, first)]

    np.testing.assert_array_equal(boxes(3), boxes(0)[3:])


@pytest.mark.parametrize("ending", ["mp4", "mkv", "ts", "avi"])
def test_glances_are_spread_over_the_video(tmp_path, ending):
    pictures = [plain(40 + number) for number in range(200)]
    video = sampled(encode(tmp_path / f"a.{ending}", pictures, 10, options={"g": "10"}))
    samples, seen = zip(*glances(video, np.array([2.5, 7.5, 12.5, 17.5]), 32), strict=True)
    levels = [picture.mean() - 40 for picture in seen]
    assert levels == pytest.approx([25, 75, 125, 175], abs=10)
    assert levels == pytest.approx(samples, abs=3)
