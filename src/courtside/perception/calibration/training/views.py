"""Pictures to learn from, rendered or real, with the maps that the line finder should give."""

from collections.abc import Sequence

import cv2
import numpy as np

from courtside.basketball.court import COURTS, Court, Line
from courtside.corpus.court_frames import CourtFrame
from courtside.corpus.labelled_pictures import read_picture
from courtside.perception.calibration.homography import normalised, on_the_floor, transform
from courtside.perception.calibration.maps import (
    HEIGHT,
    LINE_STRIDE,
    PLACE_STRIDE,
    WIDTH,
    line_points,
)
from courtside.perception.geometry import cell_centres
from courtside.simulation.courts import render_court

REAL_SHARE, EMPTY_SHARE = 0.28, 0.03
COURT_SHARES = {"nba": 0.42, "fiba": 0.2, "ncaa": 0.19, "high_school": 0.19}
APRON_METRES = 1.0
LINE_SIGMA_CELLS = 0.65
DRAWN_SIZE = 2 * WIDTH, 2 * HEIGHT


class ViewSampler:
    def __init__(self, frames: Sequence[CourtFrame]) -> None:
        self._frames, self._pictures = frames, [read_picture(frame.path) for frame in frames]

    def sample(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A picture, its places and its lines."""
        draw = rng.random()
        court = COURTS[rng.choice(list(COURT_SHARES), p=list(COURT_SHARES.values()))]
        if draw < EMPTY_SHARE:
            # A view that turns its back on the court.
            picture, homography = self._backdrop(rng), -np.eye(3)
        elif draw < REAL_SHARE:
            picture, homography, court = self._real(rng)
        else:
            picture, homography = render_court(court, self._backdrop(rng), rng)
        return _spoiled(picture, rng), *targets(homography, court)

    def _backdrop(self, rng: np.random.Generator) -> np.ndarray:
        """The stands or walls of a real picture, repeated."""
        picture = self._pictures[rng.integers(len(self._pictures))]
        scale = DRAWN_SIZE[0] / picture.shape[1] * rng.uniform(0.8, 1.8)
        moved = np.array([[scale, 0, rng.uniform(-900, 0)], [0, scale, rng.uniform(-30, 0)]])
        top = picture[
            : len(picture) // 4, :, rng.permutation(3) if rng.random() < 0.3 else [0, 1, 2]
        ]
        return cv2.warpAffine(top, moved, DRAWN_SIZE, borderMode=cv2.BORDER_REFLECT)

    def _real(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, Court]:
        number = int(rng.integers(len(self._frames)))
        frame, picture = self._frames[number], self._pictures[number]
        court, homography = COURTS[frame.court], frame.homography
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
        zoom = rng.uniform(0.95, 1.45)
        moved = (corners - 0.5) * zoom + 0.5 + rng.uniform(-0.5, 0.5, 2) * (zoom - 0.9)
        moved += rng.normal(0, 0.025, (4, 2))
        if rng.random() < 0.5:
            moved[:, 0] = 1 - moved[:, 0]
            homography = homography @ [[-1, 0, court.length], [0, 1, 0], [0, 0, 1]]
        warp = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
        in_pixels = (
            _to_pixels(*DRAWN_SIZE) @ warp @ np.linalg.inv(_to_pixels(*picture.shape[1::-1]))
        )
        warped = cv2.warpPerspective(picture, in_pixels, DRAWN_SIZE)
        if rng.random() < 0.4:
            warped = warped[..., rng.permutation(3)]
        return warped, normalised(warp @ homography), court


def _to_pixels(width: int, height: int) -> np.ndarray:
    return np.array([[width, 0, -0.5], [0, height, -0.5], [0, 0, 1]])


def _spoiled(picture: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """With glare, shade, blur, another tone curve and compression."""
    pixels = cv2.resize(picture, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    shade = cv2.resize(
        rng.normal(0, rng.uniform(2, 16), (5, 14)).astype(np.float32), (WIDTH, HEIGHT)
    )
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)[..., None]
    saturation = np.float32(rng.uniform(0.5, 1.25))
    lit = pixels * saturation + (grey * (1 - saturation) + shade[..., None])
    pixels = cv2.GaussianBlur(lit.clip(0, 255).astype(np.uint8), (0, 0), rng.uniform(0.2, 0.9))
    if rng.random() < 0.15:
        pixels = cv2.blur(pixels, (rng.choice([3, 5]), 1))
    if rng.random() < 0.15:
        pixels = np.dstack([cv2.equalizeHist(channel) for channel in cv2.split(pixels)])
    curve = (
        255 * np.linspace(0, 1, 256)[:, None] ** rng.uniform(0.7, 1.4) * rng.uniform(0.85, 1.1, 3)
    )
    pixels = cv2.LUT(pixels, curve.clip(0, 255).astype(np.uint8)[None])
    packed = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])[1]
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))


def targets(homography: np.ndarray, court: Court) -> tuple[np.ndarray, np.ndarray]:
    """As `LineNetwork` gives them, with probabilities for logits."""
    places = on_the_floor(homography, cell_centres(HEIGHT // PLACE_STRIDE, WIDTH // PLACE_STRIDE))
    on_court = court.outside(places) < APRON_METRES
    scaled = np.where(on_court[..., None], 2 * places / court.size - 1, 0)
    blank = np.full((len(Line), HEIGHT, WIDTH), 255, np.uint8)
    for line, points in zip(Line, line_points(court, spacing=0.01), strict=True):
        pixels = transform(homography, points.places) * [WIDTH, HEIGHT]
        x, y = pixels[((pixels >= 0) & (pixels < [WIDTH, HEIGHT])).all(1)].astype(int).T
        blank[line, y, x] = 0
    heat = np.zeros((len(Line), HEIGHT // LINE_STRIDE, WIDTH // LINE_STRIDE), np.float32)
    for kind in np.flatnonzero(blank.min((1, 2)) == 0).tolist():
        away = cv2.resize(cv2.distanceTransform(blank[kind], cv2.DIST_L2, 3), heat.shape[:0:-1])
        heat[kind] = np.exp(-0.5 * np.minimum(away / (LINE_STRIDE * LINE_SIGMA_CELLS), 8) ** 2)
    return np.dstack([scaled, on_court]).transpose(2, 0, 1).astype(np.float32), heat
