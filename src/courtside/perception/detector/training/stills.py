"""Training pictures at the detector's scale, held in memory: labelled ones and simulated ones."""

from dataclasses import dataclass

import cv2
import numpy as np

from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.training.augment import NOMINAL_WIDTH, Crop
from courtside.simulation.plays import Play, simulate_play
from courtside.simulation.render import render
from courtside.video.picture import fit

TRAINING_PLAYS = 2**31
"""The first number in the seed of every simulated play that is trained on. Nothing else uses it."""


@dataclass
class Still(Crop):
    group: str


def load_still(picture: LabelledPicture) -> Still:
    pixels = picture.read()
    size = fit(pixels.shape[1], len(pixels), NOMINAL_WIDTH)
    pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return Still(pixels, picture.boxes_xyxy * np.tile(size, 2), picture.kinds, picture.group)


def simulated_moment(number: int) -> tuple[Play, int]:
    play = simulate_play([TRAINING_PLAYS, number], fps=2)
    return play, number % len(play.time)


def simulated_still(play: Play, frame: int) -> Still:
    [pixels] = render(play, frames=[frame])
    size = np.array(pixels.shape[1::-1])
    still = Still(pixels, play.boxes_xyxy[frame] * np.tile(size, 2), play.role, "simulated")
    still.label_ball(play.ball[frame] * size, play.ball_diameter[frame] * size[0])
    return still
