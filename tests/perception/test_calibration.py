"""The court's fit, from true maps and from the shipped line finder on the simulator's arena."""

from dataclasses import replace

import numpy as np
import pytest
from footage import encode, plain
from typer.testing import CliRunner

from courtside.basketball.court import COURTS
from courtside.cache.records import Calibration, CameraMotion, CourtFits
from courtside.cache.store import Cache, write_cache
from courtside.cli import app
from courtside.errors import CourtsideError
from courtside.files import write_json
from courtside.game.places import choose_courts
from courtside.perception.calibration.fitting import fit_court, read_marks
from courtside.perception.calibration.homography import normalised, on_the_floor, visible_floor
from courtside.perception.calibration.line_finder import LineFinder
from courtside.perception.calibration.maps import CourtMaps
from courtside.perception.calibration.steadying import CameraPath, steady
from courtside.perception.calibration.training.views import targets
from courtside.perception.tracking.roles import without_bystanders
from courtside.runner.extraction import extract
from courtside.settings.loading import load_settings
from courtside.settings.section import Compute
from courtside.simulation.courts import render_court
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.stages.calibration import calibration
from courtside.stages.decode import decode
from courtside.weights.catalog import SHIPPED_LINE_FINDER

NBA = COURTS["nba"]


def true_homography(play, frame):
    floor = [[1, 0, -NBA.length / 2], [0, -1, NBA.width / 2], [0, 0, 0]]
    return normalised(play.camera.lens[frame] @ (floor - np.outer(play.camera.position, [0, 0, 1])))


def error(homography, truth, court=NBA):
    points, places = visible_floor(truth, court)
    return np.median(np.linalg.norm(on_the_floor(homography, points) - places, axis=1))


@pytest.mark.parametrize("name", COURTS)
def test_true_lines_give_the_court_and_its_kind_from_places_that_are_a_metre_off(name):
    truth = true_homography(simulate_play(0, fps=1), 2)
    truth = truth @ np.array(
        [[1, 0, (NBA.length - COURTS[name].length) * (truth[0, 2] < 0)], [0, 1, 0], [0, 0, 1]]
    )
    places, lines = targets(truth, COURTS[name])
    maps = CourtMaps(places[:2].transpose(1, 2, 0) + 0.07, places[2], lines)
    fits = {kind: fit_court(maps, *read_marks(maps), court) for kind, court in COURTS.items()}
    assert min(fits, key=lambda kind: fits[kind].misfit) == name
    assert fits[name].holds
    assert error(fits[name].homography, truth, COURTS[name]) < 0.1
    shuffled = maps._replace(lines=lines[::-1])
    assert not fit_court(shuffled, *read_marks(shuffled), COURTS[name]).holds


def test_the_shipped_finder_places_an_arena_that_it_never_saw_and_nothing_else():
    finder = LineFinder(SHIPPED_LINE_FINDER, Compute())
    for seed in range(3):
        play = simulate_play(seed, fps=1)
        [picture] = render(play, frames=[2])
        fit = finder(picture)[0]
        assert fit.holds
        assert error(fit.homography, true_homography(play, 2)) < 0.4
    for other in (picture[:140, :250], picture[300:400, 400:580], plain(120)):
        assert not any(fit.holds for fit in finder(np.ascontiguousarray(other)))


def test_the_cameras_motion_carries_fits_between_looks_and_outvotes_a_wrong_one():
    play = simulate_play(1, fps=10)
    truth = np.array([true_homography(play, frame) for frame in range(len(play.time))])
    grid = np.random.default_rng(0).random((30, 2))
    moves = [
        play.camera.follow(grid, n, min(n + 1, len(truth) - 1)) - grid for n in range(len(truth))
    ]
    affine = np.array([np.linalg.lstsq(np.c_[grid, np.ones(30)], 10 * move)[0].T for move in moves])
    path = CameraPath(affine, 10)
    fits = {sample: truth[sample] for sample in range(2, len(truth), 5)}
    fits[list(fits)[3]] = truth[list(fits)[3]] @ [[1, 0, 3], [0, 1, 0], [0, 0, 1]]
    assert max(map(error, steady(fits, path, NBA), truth)) < 0.2


def test_a_fixed_camera_is_solved_once():
    path, truth = (
        CameraPath(np.zeros((6000, 2, 3)), 10),
        true_homography(simulate_play(0, fps=1), 0),
    )
    assert np.ptp(steady(dict.fromkeys([2, 7, 12], truth), path, NBA), axis=0).max() < 1e-4


@pytest.mark.parametrize("kept", [np.s_[:, 120:840], np.s_[60:480, :]], ids=["4:3", "wide"])
def test_the_court_is_placed_in_a_video_of_another_shape(tmp_path, kept):
    play = simulate_play(0, fps=1)
    [picture] = render(play, 960, 540, frames=[2])
    video = encode(tmp_path / "a.mp4", [picture[kept]] * 3, 10)
    extract(video, tmp_path, caches=["calibration"])
    (top, bottom), (left, right) = kept[0].indices(540)[:2], kept[1].indices(960)[:2]
    cut = np.array([[960, 0, -left], [0, 540, -top], [0, 0, 1]])
    truth = cut / [[right - left], [bottom - top], [1]] @ true_homography(play, 2)
    assert (
        error(Cache(tmp_path / "calibration.h5").read(CourtFits).court_homography[1, 0], truth)
        < 0.4
    )


def test_four_given_points_calibrate_every_sample(tmp_path):
    points = [[0.2, 0.3, 0, 0], [0.8, 0.3, 14, 0], [0.95, 0.9, 14, 15], [0.05, 0.9, 0, 15]]
    decode(
        video := encode(tmp_path / "a.mp4", [plain(0)] * 5, 10),
        frames := tmp_path / "frames.h5",
        10,
    )
    with write_cache(
        camera := tmp_path / "camera.h5", replace(Cache(frames).header), Cache(frames).time
    ) as cache:
        cache.extend(CameraMotion(np.zeros((5, 2)), np.zeros((5, 2, 3))))
    settings = load_settings({"calibration": {"points": points}}).calibration
    calibration(video, frames, camera, tmp_path / "calibration.h5", settings)
    result = Cache(tmp_path / "calibration.h5").read(Calibration)
    assert result.calibrated.all()
    misfits = Cache(tmp_path / "calibration.h5").read(CourtFits).court_misfit.sum(0)
    assert choose_courts([dict(zip(COURTS, misfits, strict=True))], None) == ["fiba"]
    np.testing.assert_allclose(
        on_the_floor(result.homography[3], np.array(points)[:, :2]),
        np.array(points)[:, 2:],
        atol=1e-3,
    )
    with pytest.raises(CourtsideError, match="mirrored"):
        load_settings({"calibration": {"points": [[1 - x, *rest] for x, *rest in points]}})


def test_the_bench_is_dropped_and_an_inbounder_is_not():
    links = np.tile([0, 1, 2, 3, -1], (10, 1))
    outside = np.tile([2.5, 0.4, np.nan, 0.0, 9.0], (10, 1))
    assert without_bystanders(links, outside)[0].tolist() == [-1, 0, 1, 2, -1]


def test_the_line_finder_trains_further_and_is_checked(tmp_path):
    from PIL import Image

    picture, homography = render_court(
        NBA, np.full((288, 512, 3), 40, np.uint8), np.random.default_rng(1)
    )
    Image.fromarray(picture).save(tmp_path / "a.png")
    entry = {"file": "a.png", "court": "nba", "homography": homography.tolist()}
    write_json(frames := tmp_path / "frames.json", [entry, entry | {"use": "measure"}])
    output = tmp_path / "lines.safetensors"
    arguments = ["train-lines", str(frames), "-o", str(output), "--further", "--steps", "1"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert output.read_bytes() != SHIPPED_LINE_FINDER.read_bytes()
    assert (
        '"within_half_a_metre": 1' in CliRunner().invoke(app, ["check-lines", str(frames)]).output
    )
