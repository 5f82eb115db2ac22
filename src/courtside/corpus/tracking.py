"""Tracking data: where ten players and the ball were on the court, as an arena's cameras log it."""

from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from courtside.cache.labels import PLAYERS
from courtside.cache.timeline import runs
from courtside.errors import CourtsideError

MIN_FPS, MIN_SECONDS, MAX_METRES = 5, 12, 20
MAX_PLAYER_SPEED, MAX_BALL_SPEED, MAX_ACCELERATION = 11.0, 22.5, 25.0
"""In metres and seconds. What is faster is a gap in the log, or a substitution."""
LAYOUT = (
    "It needs `players` (time, 10, 2) and `ball` (time, 3), in metres from the court's centre, "
    f"and `fps`, of {MIN_FPS} or more"
)


class Tracking(NamedTuple):
    """An unbroken stretch of a game. Places are x + iy."""

    time: np.ndarray
    players: np.ndarray
    """(T, 10), one team after the other."""
    ball: np.ndarray
    ball_height: np.ndarray


def read_tracking(path: Path) -> list[Tracking]:
    """The stretches of an .npz file that are long enough for a clip."""
    try:
        with np.load(path) as file:
            players, ball, fps = (file[name].astype(float) for name in ("players", "ball", "fps"))
    except OSError as error:
        raise CourtsideError(f"{path} cannot be read ({error.strerror}).") from error
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        # NumPy's own advice is to unpickle the file, which would run any code in it.
        raise CourtsideError(f"{path} is no .npz file with tracking data. {LAYOUT}.") from error
    fits = ball.shape[1:] == (3,) and players.shape == (len(ball), PLAYERS, 2)
    if not (fits and fps.shape == () and fps >= MIN_FPS):
        raise CourtsideError(
            f"{path} has players {players.shape}, ball {ball.shape} and fps {fps}. {LAYOUT}."
        )
    if (np.abs(players) > MAX_METRES).any() or not (np.abs(players) > 1.5).any():
        raise CourtsideError(f"{path}: its players do not fit a court. {LAYOUT}.")
    # Faster logs are thinned, so that their noise is not taken for speed.
    step = int(fps // MIN_FPS)
    time, ball = np.arange(len(ball))[::step] / fps, ball[::step]
    whole = Tracking(time, players[::step] @ [1, 1j], ball[:, :2] @ [1, 1j], ball[:, 2])
    stretches = [
        Tracking(time[run] - time[run.start], *(values[run] for values in whole[1:]))
        for run in runs(np.r_[0, _is_gap(whole, fps / step).cumsum()])
        if time[run.stop - 1] - time[run.start] >= MIN_SECONDS
    ]
    if not stretches:
        raise CourtsideError(f"{path} has no unbroken stretch of {MIN_SECONDS} s.")
    return stretches


def _is_gap(tracking: Tracking, fps: float) -> np.ndarray:
    """After each sample but the last. NaN is one too."""
    velocity = np.diff(tracking.players, axis=0) * fps
    speed, change = np.abs(velocity).max(1), np.abs(np.diff(velocity, axis=0)).max(1) * fps
    flown = np.hypot(np.abs(np.diff(tracking.ball)), np.diff(tracking.ball_height))
    is_smooth = (speed > 0) & (speed < MAX_PLAYER_SPEED) & (flown * fps < MAX_BALL_SPEED)
    return ~is_smooth | np.r_[False, change > MAX_ACCELERATION]
