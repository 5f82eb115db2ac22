"""The still background: painted once as a panorama, then warped into each frame."""

import cv2
import numpy as np

from courtside.simulation import court
from courtside.simulation.camera import ASPECT, Camera
from courtside.simulation.drawing import pen, textures
from courtside.simulation.looks import Looks

_FLOOR_HALF = complex(court.HALF_LENGTH + 3.6, court.HALF_WIDTH + 2.0)
_PIXELS_PER_METRE = 56
_BOARD_HEIGHT = 0.8
_WIDEST_PANORAMA = 6
"""In pictures."""
_WHITE = (236, 236, 236)
_FROM_PIXEL_CENTRES = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])


class Arena:
    def __init__(self, camera: Camera, looks: Looks, width: int, height: int) -> None:
        self._size = width, height
        self._lens = np.linalg.inv(_FROM_PIXEL_CENTRES) @ np.diag([width, height, 1]) @ camera.lens
        middle = len(self._lens) // 2
        corners = np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
        rays = self._lens[middle] @ np.linalg.inv(self._lens) @ corners
        seen = rays[:, :2] / rays[:, 2:]
        low, high = np.floor(seen.min((0, 2))) - 2, np.ceil(seen.max((0, 2))) + 2
        if (rays[:, 2] <= 0).any() or (high - low > _WIDEST_PANORAMA * np.array(self._size)).any():
            raise ValueError(
                f"The camera sees more than {_WIDEST_PANORAMA} pictures of the arena, which is "
                "too much to draw. Give it a slower pan or zoom."
            )
        self._view = np.array([[1, 0, -low[0]], [0, 1, -low[1]], [0, 0, 1]]) @ self._lens[middle]
        self._position = camera.position
        columns, rows = (high - low).astype(int).tolist()

        # The stands are some 40 m away all round, so one scale does for all of them.
        scale = camera.focal[middle] * width / 40 / textures.CROWD_PIXELS_PER_METRE
        stands = np.diag([scale, scale * ASPECT * height / width, 1])[:2]
        self._panorama = cv2.warpAffine(
            textures.crowd(), stands, (columns, rows), borderMode=cv2.BORDER_WRAP
        )
        far_left = -_FLOOR_HALF.conjugate()
        self._hang(_floor(looks), court.lift(far_left, 0), down=(0, -1, 0))
        self._hang(_boards(looks), court.lift(far_left, _BOARD_HEIGHT), down=(0, 0, -1))

    def background(self, frame: int) -> np.ndarray:
        to_frame = self._lens[frame] @ np.linalg.inv(self._view)
        return cv2.warpPerspective(self._panorama, to_frame, self._size)

    def _hang(self, texture: np.ndarray, top_left: np.ndarray, down: tuple[int, int, int]) -> None:
        """Paint a flat texture whose rows run along the court."""
        axes = np.array([(1, 0, 0), down]).T / _PIXELS_PER_METRE
        plane = np.column_stack([axes, top_left - self._position]) @ _FROM_PIXEL_CENTRES
        cv2.warpPerspective(
            texture,
            self._view @ plane,
            self._panorama.shape[1::-1],
            dst=self._panorama,
            borderMode=cv2.BORDER_TRANSPARENT,
        )


def _floor(looks: Looks) -> np.ndarray:
    def pixels(places: np.ndarray) -> np.ndarray:
        return pen.xy(places.conjugate() + _FLOOR_HALF) * _PIXELS_PER_METRE

    columns, rows = np.rint(pixels(np.array(_FLOOR_HALF.conjugate()))).astype(int).tolist()
    floor = np.empty((rows, columns, 3), np.uint8)
    paint, wood = looks.paint.tolist(), looks.wood.tolist()
    cv2.rectangle(floor, (0, 0), (columns, rows), paint, cv2.FILLED)
    corner = complex(court.HALF_LENGTH, court.HALF_WIDTH)
    bounds = np.array([corner, corner.conjugate(), -corner, -corner.conjugate()])
    pen.fill(floor, pixels(bounds), wood)
    for area in (court.lane(1), court.lane(-1), court.circle(0, court.CIRCLE_RADIUS)):
        pen.fill(floor, pixels(area), paint)
    for line in court.markings():
        pen.stroke(floor, pixels(line), _WHITE, 0.06 * _PIXELS_PER_METRE)
    floor = cv2.multiply(floor, textures.wood_grain(rows, columns), scale=1 / 128)
    # The floor is seen at a slant, three rows to a pixel, and would shimmer without this.
    return cv2.blur(floor, (1, 3))


def _boards(looks: Looks) -> np.ndarray:
    rows = round(_BOARD_HEIGHT * _PIXELS_PER_METRE)
    columns = round(2 * _FLOOR_HALF.real * _PIXELS_PER_METRE)
    boards = np.full((rows, columns, 3), looks.paint // 2, np.uint8)
    # The ends stay blank, because the camera sees the net against them.
    for x in (-7.0, 0.0, 7.0):
        centre = columns / 2 + x * _PIXELS_PER_METRE, rows / 2
        pen.write(boards, "SIMULATED PLAY", centre, 0.45 * rows, (170, 170, 176))
    return boards


def scoreboard(looks: Looks, width: int, height: int) -> np.ndarray:
    """The graphic that stays in one place while the camera moves."""
    if looks.score is None:
        return np.zeros((0, 0, 3), np.uint8)
    rows, cell = max(height // 16, 1), max(width // 9, 1)
    board = np.full((rows, 3 * cell, 3), 22, np.uint8)
    board[:, :cell], board[:, cell : 2 * cell] = looks.kits
    texts = (f"HOME {looks.score[0]}", f"AWAY {looks.score[1]}", "3RD")
    for index, (text, ink) in enumerate(zip(texts, ((20, 20, 24), _WHITE, _WHITE), strict=True)):
        pen.write(board, text, ((index + 0.5) * cell, rows / 2), 0.13 * cell, ink)
    return board
