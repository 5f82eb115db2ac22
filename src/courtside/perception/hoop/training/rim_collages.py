"""Training pictures for the rim finder: several hoops, at any size, on part of another picture.

Most labelled hoops are close photos, and a hoop in a video is 10 to 100 pixels wide.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.errors import CourtsideError
from courtside.perception.detector.training.augment import degrade
from courtside.perception.geometry import centres, sizes
from courtside.perception.hoop.training.drawn_rims import draw_clutter, draw_hoop

SIDE = 256
RIM_PIXELS = 10, 90
CLOSE_WIDTH = 0.15
"""A picture with a box wider than this share of it is a close photo."""
ALIKE_GREY_LEVELS = 22
"""Pictures whose thumbnails differ by less are taken for frames of one video."""
DRAWN_SHARE, CUT_OUT_SHARE = 0.2, 0.7
"""Of the added hoops, and of those that are not drawn."""
MAX_MEAN_OPACITY, MIN_RING_OPACITY = 0.5, 0.4
PLAIN_LEVELS = 14, 40
"""How far a pixel is from a photo's usual colour where it begins to show, and where it is solid."""


def diverse_probabilities(pictures: Sequence[LabelledPicture]) -> np.ndarray:
    """A thousand frames of one court should not outweigh a hundred courts."""
    middles = (np.array_split(picture.read(), 5)[1:4] for picture in pictures)
    thumbnails = np.array(
        [cv2.resize(np.vstack(part), (6, 3), interpolation=cv2.INTER_AREA) for part in middles]
    )[:, :, 1:5].reshape(len(pictures), -1)
    apart = cdist(thumbnails, thumbnails) / np.sqrt(thumbnails.shape[1])
    weights = (apart < ALIKE_GREY_LEVELS).sum(1) ** -0.6
    return weights / weights.sum()


class CollageSampler:
    def __init__(self, pictures: Sequence[LabelledPicture]) -> None:
        if not any(Kind.RIM in picture.kinds for picture in pictures):
            raise CourtsideError("No picture to train on has a rim. Label some.")
        # A close photo shows little of what surrounds a hoop, or of what could be taken for one.
        largest = np.array([sizes(p.boxes_xyxy)[:, 0].max(initial=0.01) for p in pictures])
        weights = diverse_probabilities(pictures) * (CLOSE_WIDTH / largest).clip(0.15, 1)
        with_rim = weights * [Kind.RIM in picture.kinds for picture in pictures]
        self.pictures = pictures
        self.anything, self.hoops = weights / weights.sum(), with_rim / with_rim.sum()

    def sample(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """(SIDE, SIDE, 3) pixels, and the (N, 3) x, y and width of their rings."""
        scenes = self.hoops if rng.random() < 0.7 else self.anything
        pixels = np.zeros((SIDE, SIDE, 3), np.uint8)
        rings = self._draw(pixels, scenes, rng, on_a_hoop=False)
        if not len(rings):
            pixels = np.rot90(pixels, rng.choice(4, p=[0.55, 0.15, 0.15, 0.15])).copy()
            for _ in range(rng.poisson(1)):
                draw_clutter(pixels, rng)
        for quarter in rng.permutation(4)[: rng.integers(1, 4)]:
            size = rng.integers(80, 150, 2)
            x, y = corner = np.array(divmod(quarter, 2)) * (SIDE - size)
            covered = ((rings[:, :2] >= corner) & (rings[:, :2] < corner + size)).all(1)
            part = pixels[y : y + size[1], x : x + size[0]]
            added = self._add_hoop(part, rng, may_show_through=not covered.any())
            rings = np.vstack([rings[~covered], added + np.append(corner, 0)])
        return degrade(_repainted(pixels, rng), rng), rings

    def _add_hoop(
        self, part: np.ndarray, rng: np.random.Generator, *, may_show_through: bool
    ) -> np.ndarray:
        if may_show_through and rng.random() < DRAWN_SHARE:
            width = np.exp(rng.uniform(*np.log([RIM_PIXELS[0], 0.4 * part.shape[1]])))
            return draw_hoop(part, rng.uniform(0.3, 0.7, 2) * part.shape[1::-1], width, rng)[None]
        behind = part.copy()
        rings = self._draw(part, self.hoops, rng, on_a_hoop=True)
        if may_show_through and rng.random() < CUT_OUT_SHARE:
            _cut_out(part, behind, rings)
        return rings

    def _draw(
        self, canvas: np.ndarray, chances: np.ndarray, rng: np.random.Generator, *, on_a_hoop: bool
    ) -> np.ndarray:
        """Fill the canvas with part of a picture, and return the rings that are on it."""
        size = np.array(canvas.shape[1::-1])
        picture = self.pictures[rng.choice(len(chances), p=chances)]
        pixels = picture.read()
        whole = np.array(pixels.shape[1::-1])
        boxes = picture.boxes_xyxy[picture.kinds == Kind.RIM] * np.tile(whole, 2)
        places, widths = centres(boxes), sizes(boxes)[:, 0].clip(1)
        if on_a_hoop:
            chosen = rng.integers(len(boxes))
            largest = min(RIM_PIXELS[1], 0.7 * size[0], max(2.2 * widths[chosen], 14))
            scale = np.exp(rng.uniform(*np.log([RIM_PIXELS[0], largest]))) / widths[chosen]
            anchor, lands = places[chosen], rng.uniform([0.25, 0.25], [0.75, 0.8]) * size
        else:
            scale = rng.uniform(400, 1100) / whole.max()
            scale = min(scale, 1.5 * RIM_PIXELS[1] / widths.max(initial=1))
            margin = (size / 2 / scale).clip(max=whole / 2)
            anchor, lands = rng.uniform(margin, whole - margin), size / 2
        shrunk = (whole * min(1.2 * scale, 1)).clip(2).astype(int)
        pixels = cv2.resize(pixels, shrunk.tolist(), interpolation=cv2.INTER_AREA)
        turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 4), scale)[:, :2]
        turn = turn * [rng.choice([-1, 1]), np.exp(rng.uniform(-0.25, 0.35))]
        shift = lands - turn @ anchor
        matrix = np.column_stack([turn * whole / shrunk, shift])
        canvas[:] = cv2.warpAffine(pixels, matrix, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
        rings = np.column_stack([places @ turn.T + shift, widths * scale])
        return rings[((rings[:, :2] >= 0) & (rings[:, :2] < size)).all(1)]


def _cut_out(part: np.ndarray, behind: np.ndarray, rings: np.ndarray) -> None:
    """In place: another scene shows through a plain sky or wall, unless the rings would fade."""
    apart = np.abs(part - np.median(part[::4, ::4], (0, 1))).max(-1).astype(np.float32)
    opacity = ((apart - PLAIN_LEVELS[0]) / np.ptp(PLAIN_LEVELS)).clip(0, 1).astype(np.float32)
    places = (cv2.getRectSubPix(opacity, (int(w) + 1, int(w / 2) + 1), (x, y)) for x, y, w in rings)
    is_plain = opacity.mean() < MAX_MEAN_OPACITY
    if is_plain and all(place.mean() > MIN_RING_OPACITY for place in places):
        part[:] = cv2.blendLinear(part, behind, opacity, 1 - opacity)


def _repainted(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Not every ring is orange, and in a dim gym none is."""
    draw = rng.random()
    if draw > 0.85:
        return cv2.transform(pixels, np.diag(rng.uniform(0.45, 0.8) * rng.uniform(0.75, 1.1, 3)))
    if draw < 0.12:
        return np.ascontiguousarray(pixels[..., rng.permutation(3)])
    if draw < 0.3:
        grey = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        return cv2.addWeighted(pixels, 0.3, grey, 0.7, 0)
    return pixels
