"""Pictures of a simulated play."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import itemgetter

import cv2
import numpy as np

from courtside.cache.labels import NONE, MapClass
from courtside.simulation.court import RIM_RADIUS
from courtside.simulation.drawing.arena import Arena, scoreboard
from courtside.simulation.drawing.equipment import Ball, Basket
from courtside.simulation.drawing.figures import Figures
from courtside.simulation.plays import Play

Draw = Callable[[np.ndarray, int], None]

SCOREBOARD_CORNER = (0.33, 0.03)
_LENS_BLUR_PIXELS = 0.7


def render(
    play: Play,
    width: int = 960,
    height: int = 540,
    *,
    frames: Iterable[int] | None = None,
    decoys: bool = False,
) -> Iterator[np.ndarray]:
    """(height, width, 3) RGB uint8 pictures, of all frames or of the chosen ones.

    With `decoys`, exact copies of the ball stay at the `decoy_places`.
    """
    if min(width, height) < 16:
        raise ValueError(f"A picture needs at least 16 pixels each way, not {width} x {height}.")
    size = np.array([width, height])
    arena = Arena(play.camera, play.looks, width, height)
    figures, basket, ball = Figures(play, size), Basket(play, size), Ball(play, size)
    graphic = scoreboard(play.looks, width, height)
    left, top = (size * SCOREBOARD_CORNER).astype(int)
    visible = np.all((play.boxes_xyxy[..., 2:] > 0) & (play.boxes_xyxy[..., :2] < 1), axis=2)

    for frame in range(len(play.time)) if frames is None else frames:
        picture = arena.background(frame)
        if decoys:
            for place in decoy_places(play, frame):
                ball.draw_copy(picture, frame, place * size)
        layers: list[tuple[float, Draw]] = [
            (basket.nearness - 2 * RIM_RADIUS, basket.draw_back),
            (basket.nearness + RIM_RADIUS, basket.draw_front),
            (ball.nearness[frame], ball.draw),
        ]
        for person in np.flatnonzero(visible[frame]).tolist():
            figures.draw_shadow(picture, frame, person)
            layers.append((figures.nearness[frame, person], partial(figures.draw, person=person)))
        for _, draw in sorted(layers, key=itemgetter(0)):
            draw(picture, frame)
        picture = cv2.GaussianBlur(picture, (3, 3), _LENS_BLUR_PIXELS)
        picture[top : top + graphic.shape[0], left : left + graphic.shape[1]] = graphic
        yield picture


def decoy_places(play: Play, frame: int) -> np.ndarray:
    """(3, 2): in the stands, on the floor where players cross it, and fixed on the screen."""
    in_arena = np.array([[0.3, 0.16], [0.55, 0.62]])
    return np.vstack([play.camera.follow(in_arena, len(play.time) // 2, frame), [0.93, 0.9]])


def render_classes(play: Play, frame: int, width: int = 960, height: int = 540) -> np.ndarray:
    """(height, width): the `MapClass` of each pixel. Referees are background."""
    size = np.array([width, height])
    figures, ball = Figures(play, size), Ball(play, size)
    layers: list[tuple[float, Draw, int]] = [(ball.nearness[frame], ball.draw, MapClass.BALL)]
    for person, team in enumerate(play.team):
        label = MapClass.BACKGROUND if team == NONE else MapClass.TEAM_0 + team
        figure = partial(figures.draw, person=person)
        layers.append((figures.nearness[frame, person], figure, label))
    classes = np.zeros((height, width), np.uint8)
    for _, draw, label in sorted(layers, key=itemgetter(0)):
        alone = np.zeros((height, width, 3), np.uint8)
        draw(alone, frame)
        classes[cv2.cvtColor(alone, cv2.COLOR_RGB2GRAY) > 8] = label
    return classes
