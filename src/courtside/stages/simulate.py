"""A seed -> a rendered play and the true position of everything in it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from courtside.cache.records import Record, column
from courtside.cache.store import Header, write_cache
from courtside.settings.section import Compute
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render
from courtside.stages.identity import identity
from courtside.video.fingerprint import fingerprint
from courtside.video.writer import write_video

WIDTH, HEIGHT = 960, 540


@dataclass(frozen=True)
class Truth(Record):
    boxes: np.ndarray = column(np.float32, "person xyxy", "fraction")
    joints: np.ndarray = column(np.float32, "person joint xy", "fraction")
    role: np.ndarray = column(np.uint8, "person", "1 player, 2 referee")
    team: np.ndarray = column(np.int8, "person", "-1 none, 0, 1")
    in_view: np.ndarray = column(bool, "person")
    ball: np.ndarray = column(np.float32, "xy", "fraction")
    ball_diameter: np.ndarray = column(np.float32, units="picture widths")
    rim: np.ndarray = column(np.float32, "xy", "fraction")
    holder: np.ndarray = column(np.int16, units="person, -1 if none")


def simulate(
    number: int, seed: int, video: Path, truth: Path, compute: Compute = Compute()
) -> None:
    play = simulate_play([seed, number])
    write_video(video, render(play, WIDTH, HEIGHT), play.fps, compute.threads)
    settings = identity("simulate", number=number, seed=seed)
    header = Header(fingerprint(video), WIDTH, HEIGHT, play.duration, play.fps, settings=settings)
    role, team = (np.broadcast_to(values, play.in_view.shape) for values in (play.role, play.team))
    with write_cache(truth, header, play.time) as cache:
        cache.extend(
            Truth(
                play.boxes_xyxy, play.joints, role, team, play.in_view,
                play.ball, play.ball_diameter, play.rim, play.holder,
            )
        )  # fmt: skip
