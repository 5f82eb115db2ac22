"""Drawing what was seen, and its caption, on a picture."""

import textwrap
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Entities

TEAM_COLOURS = ((255, 214, 10), (0, 190, 255))
"""Yellow and blue stay apart for colour-blind viewers too."""

REFEREE, BALL, RIM, WHITE = (190, 190, 190), (255, 60, 200), (60, 255, 120), (255, 255, 255)
BONES = (
    (5, 6), (5, 7), (7, 9), (6, 8), (8, 10), (5, 11), (6, 12), (11, 12),
    (11, 13), (13, 15), (12, 14), (14, 16),
)  # fmt: skip
_font = cache(ImageFont.load_default)


def draw_overlay(
    picture: np.ndarray, entities: Entities, joints: np.ndarray, caption: str, min_confidence: float
) -> np.ndarray:
    """A copy of the picture with teams, skeletons, the ball and the rim, above a caption bar."""
    canvas, size = picture.copy(), np.array(picture.shape[1::-1])
    unit = max(round(size.max() / 640), 1)

    def pixel(point: np.ndarray) -> list[int]:
        return np.rint(point[:2] * size).astype(int).tolist()

    for slot in np.flatnonzero(entities.role != Kind.EMPTY):
        team, box = entities.team[slot], entities.boxes[slot]
        colour = REFEREE if team == NONE else TEAM_COLOURS[team]
        (left, top), (right, bottom) = pixel(box[:2]), pixel(box[2:])
        cv2.rectangle(canvas, (left, top), (right, bottom), colour, 1)
        for bone in joints[slot, BONES]:
            if bone[:, 2].min() >= min_confidence:
                cv2.line(canvas, pixel(bone[0]), pixel(bone[1]), colour, unit, cv2.LINE_AA)
        if slot == entities.holder:
            above, shape = ((left + right) // 2, top - 6 * unit), cv2.MARKER_TRIANGLE_DOWN
            cv2.drawMarker(canvas, above, BALL, shape, 7 * unit, unit, cv2.LINE_AA)
    if entities.rim_seen:
        radii = 10 * unit, 4 * unit
        cv2.ellipse(canvas, pixel(entities.rim), radii, 0, 0, 360, RIM, unit, cv2.LINE_AA)
    if entities.ball_seen or entities.ball_filled:
        colour, width = (BALL, unit) if entities.ball_seen else (WHITE, 1)
        cv2.circle(canvas, pixel(entities.ball), 7 * unit, colour, width, cv2.LINE_AA)
    return np.vstack([canvas, _caption_bar(caption, int(size[0]))])


def _caption_bar(caption: str, width: int) -> np.ndarray:
    size = max(width // 42, 14)
    bar = Image.new("RGB", (width, 3 * size))
    characters = max(int(1.8 * width / size), 10)
    text = textwrap.fill(caption, characters, max_lines=2, placeholder=" ...")
    middle = (width / 2, 1.5 * size)
    ImageDraw.Draw(bar).multiline_text(middle, text, WHITE, _font(size), "mm", align="center")
    return np.asarray(bar)
