"""Training pictures at the detector's scale, held in memory: labelled ones and simulated ones."""

from dataclasses import dataclass

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.training.augment import NOMINAL_WIDTH, Crop
from courtside.perception.geometry import sizes
from courtside.simulation.plays import Play, simulate_play
from courtside.simulation.render import render
from courtside.video.picture import fit

TRAINING_PLAYS = 2**31
"""The first number in the seed of every simulated play that is trained on. Nothing else uses it."""
MAX_USUAL_BALL_PIXELS = 26
SHRUNK_BALL_PIXELS = 11, 15, 56
"""The least, the commonest and the most."""


@dataclass
class Still(Crop):
    group: str
    change: np.ndarray | None = None
    """Of a video's frame, at its own size."""


def load_still(picture: LabelledPicture) -> Still:
    pixels = picture.read()
    size = fit(pixels.shape[1], len(pixels), NOMINAL_WIDTH)
    pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return Still(pixels, picture.boxes_xyxy * np.tile(size, 2), picture.kinds, picture.group)


def load_ball_still(picture: LabelledPicture, rng: np.random.Generator) -> Still:
    """A close photo is shrunk until its ball is as small as in a video."""
    pixels = picture.read()
    diameters = sizes(picture.boxes_xyxy[picture.kinds == Kind.BALL])[:, 0]
    size = np.array(fit(pixels.shape[1], len(pixels), NOMINAL_WIDTH))
    if (diameter := diameters.max() * size[0]) > MAX_USUAL_BALL_PIXELS:
        wanted = np.exp(rng.triangular(*np.log(SHRUNK_BALL_PIXELS)))
        size = np.ceil(size * min(wanted / diameter, 1)).astype(int)
    pixels = cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_AREA)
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
