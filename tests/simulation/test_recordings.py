"""Simulated games, logged as an arena's cameras would, have known plays to be read back."""

import numpy as np
import pytest

from courtside.basketball.actions import Action
from courtside.cache.labels import JOINTS, NONE, PLAYERS
from courtside.corpus.tracking import read_tracking
from courtside.errors import CourtsideError
from courtside.simulation.game.clips import simulate_clips
from courtside.simulation.game.director import simulate_game
from courtside.simulation.game.recordings import read_recording
from courtside.simulation.game.replay import replay_game

HIPS = [JOINTS.index("left_hip"), JOINTS.index("right_hip")]


def log_of(game):
    return {"players": game.bodies[:, :PLAYERS, HIPS, :2].mean(2), "ball": game.ball, "fps": 10}


def read(folder, log):
    np.savez(folder / "log.npz", **log)
    return read_tracking(folder / "log.npz")


@pytest.fixture(scope="module")
def games():
    return [simulate_game(40, np.random.default_rng(seed)) for seed in range(8)]


@pytest.fixture(scope="module")
def recordings(games, tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    return [read_recording(*read(folder, log_of(game))) for game in games]


def test_the_holder_is_read_back(games, recordings):
    for game, recording in zip(games, recordings, strict=True):
        told = recording.holder[::2]
        true = game.holder[: len(told)]
        assert np.mean((told == true)[true != NONE]) > 0.9


# A ball that bounces on beside its rebounder counts as caught already.
@pytest.mark.parametrize(
    ("family", "seconds", "least_f1"),
    [(Action.PASS, 0.6, 0.8), (Action.SHOT, 0.6, 0.8), (Action.REBOUND, 1.0, 0.65)],
)
def test_plays_are_read_back_with_their_players(games, recordings, family, seconds, least_f1):
    right = count = 0
    for game, recording in zip(games, recordings, strict=True):
        true, told = (
            [(a.actor, (a.start + a.end) / 2 - zero) for a in actions if a.action.family is family]
            for actions, zero in ((game.actions, game.time[0]), (recording.actions, 0))
        )
        # Earlier plays may rest on a shot that the log lacks.
        true, told = ([play for play in plays if 4 < play[1] < 39] for plays in (true, told))
        right += sum(any(a == b and abs(s - t) < seconds for b, t in told) for a, s in true)
        count += len(true) + len(told)
    assert 2 * right / count > least_f1


def test_dribbles_cover_the_same_time_though_bounces_fall_between_samples(games, recordings):
    def covered(actions, time):
        spans = np.array([(a.start, a.end) for a in actions if a.action is Action.DRIBBLE])
        return ((spans[:, :1] <= time) & (time <= spans[:, 1:])).any(0)

    true = np.concatenate([covered(game.actions, game.time) for game in games])
    told = np.concatenate([covered(r.actions, np.arange(400) / 10) for r in recordings])
    assert (true & told).sum() / (true | told).sum() > 0.7


def test_a_replay_keeps_the_ball_with_its_holder_however_it_is_mirrored(recordings):
    for seed in range(8):
        game = replay_game(20, recordings, np.random.default_rng(seed))
        held = np.flatnonzero(game.holder != NONE)
        hips = log_of(game)["players"][held, game.holder[held]]
        assert len(game.time) == 200
        assert np.percentile(np.linalg.norm(hips - game.ball[held, :2], axis=1), 90) < 1.1


def test_recordings_replace_some_of_the_games(recordings):
    def sentences(seed, given):
        return [event for clip in simulate_clips([seed], given) for event in clip.events]

    shots = [e for n in range(10) for e in sentences(n, recordings) if e.action.family == "shot"]
    assert 0.25 < np.mean([shot.outcome is None for shot in shots]) < 0.85


@pytest.mark.parametrize("fault", [np.nan, 9.0])
def test_a_gap_or_a_substitution_parts_the_log_and_short_parts_go(games, tmp_path, fault):
    log = log_of(games[0])
    log["players"][np.r_[50:60, 240:260], 3, 1] += fault
    assert [round(part.time[-1]) for part in read(tmp_path, log)] == [18, 14]


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("players", lambda players: players / 0.3048, "do not fit a court"),
        ("players", lambda players: players / 29 + 0.5, "do not fit a court"),
        ("players", lambda players: players[:, :9], r"players \(400, 9, 2\)"),
        ("ball", lambda ball: ball * np.nan, "no unbroken stretch"),
        ("ball", lambda _: {"a": 1}, "is no .npz file with tracking data"),
        ("fps", lambda _: 2.5, "fps 2.5"),
    ],
)
def test_other_units_and_layouts_are_refused(games, tmp_path, name, change, cause):
    log = log_of(games[0])
    with pytest.raises(CourtsideError, match=f"log.npz.*{cause}"):
        read(tmp_path, log | {name: change(log[name])})
